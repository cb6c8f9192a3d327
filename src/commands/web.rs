use baton_app::AppError;
use baton_web::WebServer;

use crate::Context;

/// Browse, search and read your sessions in a web browser
///
/// It serves your tasks, each session and your usage on this machine alone, until you press Ctrl-C. The
/// address holds a random token, without which nothing is served. The pages show secrets as `baton show`
/// does, so keep the address to yourself. To share a session, use `baton show SESSION --html`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Open this session [default: the list of tasks]
    #[arg(value_name = "SESSION")]
    session: Option<String>,

    /// Listen on this port of 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Print the address, and do not open a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<(), AppError> {
    let Context { app, ui, json } = context;
    let server = WebServer::listen(app, args.port.unwrap_or(0), args.session.as_deref())?;
    if *json {
        ui.print_json(&server.address)?;
    } else {
        let mut out = ui.stdout();
        out.line(&server.address.url)?;
        out.finish()?;
    }
    if !args.no_open
        && let Err(error) = server.open_browser()
    {
        ui.warn(&[format!("{}; open the address yourself", error.to_text(app.language()))]);
    }
    ui.note("Press Ctrl-C to stop.");
    match server.serve()? {}
}
