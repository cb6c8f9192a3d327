//! Splitting a script into its commands.

use baton_session::{SimpleCommand, programs, split_script};

/// A `(` for each subshell that a command is in, its words, its outputs and what follows it.
fn outline(script: &str) -> String {
    let describe = |command: SimpleCommand<'_>| {
        let outputs: String = command.outputs.iter().map(|path| format!(">{path}")).collect();
        let sign = if command.is_substituted { "$" } else { "" };
        let depth = "(".repeat(command.depth);
        format!("{sign}{depth}{}{outputs}{}", command.words.join(","), command.operator)
    };
    split_script(script).into_iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_script_is_split_as_a_shell_splits_it() {
    for (script, expected) in [
        ("a 'b c' \"d;\\\"\" e\\ f $'g\\'' # h; i", "a,b c,d;\",e f,g'"),
        ("a &&\n b || c & d |& e", "a&& b|| c& d|& e"),
        ("a 2>&1 >x 2>> y <z &>w >&v <&3 \\\n b", "a,b>x>y>w>v"),
        ("(a; b) | c", "(a; (b| c"),
        ("a \"$(b \"c)\")\" `d` <(e)", "$(b,c) $(d $(e a,$,$,$"),
        ("a $((1 << 2)); ((3 > 2))\nb", "a,$; b"),
        ("a <<-'E F' <<G\n\tE F\n G\nb\nG\nc", "a\n c"),
        ("case x in\n a|b) c;;\n (*) d\nesac", "case,x,in\n c;; d\n esac"),
        ("x=(\n a $(b)\n); f() { c; }", "$(b x=; f {,c; }"),
    ] {
        assert_eq!(outline(script), expected, "{script}");
    }
}

#[test]
fn every_short_run_of_signs_is_split_and_hides_no_line_before_it() {
    let signs =
        ["(", ")", "((", "$(", "`", "'", "\"", "\\", "<<", ">", "&", ";;", "\n", "x=", "é ", "case x in"];
    for number in 0..signs.len().pow(4) {
        let run: String = (0..4).map(|place| signs[number / signs.len().pow(place) % signs.len()]).collect();
        assert_eq!(split_script(&format!("a\n{run}"))[0].text, "a", "{run}");
    }
}

#[test]
fn nesting_without_end_hides_no_later_command() {
    for unit in ["(", "( ", "$(", "<(", "x=(", "eval ", "((\"((\"))"] {
        assert_eq!(programs(&format!("{}; rm a", unit.repeat(5_000))).last().unwrap(), "rm", "{unit}");
    }
}
