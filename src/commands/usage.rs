use baton_app::AppError;
use baton_app::usage::{Grouping, UsageRequest};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use crate::Context;
use crate::args::FilterArgs;
use crate::ui::progress::IndexBar;
use crate::ui::usage;

/// Show which agents have room, and where your tokens went
///
/// The limits are what each agent last wrote in its sessions, since baton asks no provider. Each model
/// call counts once, with those of subagents and of turns that you rewound. --since and --until apply
/// to the time of each call.
///
/// Cost is an estimate at API prices, and is not what a subscription charges. To add or change a price,
/// write it in prices.toml beside config.toml.
#[derive(Debug, clap::Args)]
#[command(mut_arg("since", |since| since.help("Only calls since this time, such as 2d, yesterday or 2026-03-01")))]
#[command(mut_arg("until", |until| until.help("Only calls up to this time")))]
pub struct Args {
    /// Only this session and its subagents [default: every session]
    #[arg(value_name = "SESSION")]
    session: Option<String>,

    /// What each row sums up [default: day, or model for one session]
    #[arg(long, value_name = "KEY", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Grouping::VARIANTS).try_map(|name| name.parse::<Grouping>()))]
    by: Option<Grouping>,

    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(context: &Context, args: Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let is_one_session = args.session.is_some();
    let request = UsageRequest {
        by: args.by.unwrap_or(if is_one_session { Grouping::Model } else { Grouping::Day }),
        filter: args.filter.to_filter(context, true)?,
        session: args.session,
    };
    let mut bar = IndexBar::default();
    let report = app.usage(&request, &mut |progress| bar.show(progress))?;
    drop(bar);
    ui.warn(&report.warnings);
    if *json {
        return Ok(ui.print_json(&report)?);
    }
    let mut out = ui.paged(&app.env);
    if !is_one_session {
        usage::limits(ui, &mut out, &report, app.env.now())?;
    }
    usage::table(ui, &mut out, &report)?;
    Ok(out.finish()?)
}
