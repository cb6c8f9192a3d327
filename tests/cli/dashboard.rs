//! `baton live --watch` in a pseudo-terminal.

use crate::link::{pair, until};
use crate::support::terminal::Terminal;

#[test]
fn a_session_is_followed_messaged_named_and_hidden_and_a_host_is_revoked() {
    let (desk, laptop) = pair("--mine");
    let session = desk.session(1);
    let mut terminal = Terminal::run(&desk.test, |command| command.args(["live", "--watch"]));
    ["working", "connected through", "starts on demand"]
        .iter()
        .for_each(|text| drop(terminal.wait_for(text)));
    terminal.send("f");
    until("it is followed", || desk.client.health().unwrap().followed == 1);
    session.tool("Bash");
    session.reply("The gain is \x1b[2J lower");
    assert!(terminal.wait_for(" lower").contains("Tool started: Bash  cat input"));
    terminal.wait_for("idle");
    terminal.send("mUse Celsius\r");
    assert_eq!(desk.texts(&session, 1), ["Use Celsius"]);
    terminal.send("nstoker\r");
    terminal.wait_for("is named stoker");
    laptop.await_session(&session);
    terminal.send("p");
    terminal.wait_for("private] stoker");
    until("it is hidden", || laptop.remote().is_empty());
    terminal.send("\trn");
    terminal.send("r");
    terminal.wait_for("Revoke laptop?");
    assert_eq!(desk.peer(&laptop)["connected"], true);
    terminal.send("y");
    terminal.wait_for("No host is linked");
    terminal.send("q");
    assert!(terminal.finish().success());

    for (arguments, keys) in
        [(&["peers", "--tui"][..], "r revoke"), (&["service", "status", "--tui"], "f follow")]
    {
        let mut terminal = Terminal::run(&desk.test, |command| command.args(arguments));
        terminal.wait_for(keys);
        terminal.send("q");
        assert!(terminal.finish().success());
    }
    assert_eq!(desk.test.run("peers --tui").code, Some(2));
}

#[test]
fn a_narrow_window_keeps_the_state_the_name_and_the_key_that_quits() {
    let (desk, _laptop) = pair("--mine");
    let _session = desk.session(1);
    let mut terminal = Terminal::with_columns(44, &desk.test, |command| command.args(["live", "--watch"]));
    terminal.wait_for("working");
    terminal.send("nstoker\r");
    terminal.wait_for("is named stoker");
    terminal.send("p");
    let screen = terminal.wait_for("[private] stoker");
    assert!(screen.lines().any(|line| line.contains("working") && line.contains("stoker")), "{screen}");
    terminal.send("\t\t");
    terminal.wait_for("q quit  f follow");
    terminal.send("q");
    assert!(terminal.finish().success());
}
