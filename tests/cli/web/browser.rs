//! Each screen, in Chromium.

use baton_testkit::CLAUDE;
use serde_json::json;

use super::chromium::Chromium;
use super::{Server, write_hostile_session, write_long_session};
use crate::support::TestEnv;

const FITS: &str = "document.documentElement.scrollWidth <= innerWidth";
const FIRST_IN_VIEW: &str = "(it => [it.id, Math.round(it.getBoundingClientRect().top)])($$('.event').find(it => it.getBoundingClientRect().bottom > 60))";

#[test]
#[ignore = "needs Chromium"]
fn a_search_leads_to_its_event_and_back_by_keys_alone() {
    let env = TestEnv::with_sessions();
    write_long_session(&env, 300);
    let (server, mut browser) = (Server::start(&env), Chromium::start());
    browser.open(&server.url);
    browser.wait_for("$$('.day').length > 1 && $$('.group h3').some(it => it.textContent == 'kiln')");
    "/printed213".chars().for_each(|key| browser.press(&key.to_string()));
    browser.wait_for(
        "$$('.match').length == 1 && $('.match mark').textContent == 'printed213' && !$('#indexing')",
    );
    ["ArrowDown", "j"].into_iter().for_each(|key| browser.press(key));
    browser.leave_by(|browser| browser.press("Enter"));
    browser.wait_for("document.activeElement.id == 'e213' && $('#e213 details').open");
    browser.wait_for("[...CSS.highlights.get('found')].some(it => it.toString() == 'printed213' && it.getBoundingClientRect().top < 300)");
    browser.leave_by(|browser| drop(browser.evaluate("history.back()")));
    browser.wait_for("$('#search').value == 'printed213' && document.activeElement.matches('.match')");

    browser.evaluate("$('[name=agent]').value = 'pi'; $('[name=agent]').dispatchEvent(new Event('input', { bubbles: true }))");
    browser.wait_for("$('.empty h2').textContent == 'Nothing matches these filters'");
    browser.open(&format!("{}?q=overshots", server.url));
    browser.wait_for("$('.day').textContent.includes('found nothing') && $('mark')");
}

#[test]
#[ignore = "needs Chromium"]
fn a_session_shows_its_parts_and_copies_its_commands() {
    let env = TestEnv::with_sessions();
    let mut log = env.claude_log("parts", 1);
    log.prompt("Tame it")
        .reply("| a |\n|---|\n| **b** |\n\n```python\nreturn 1\n```")
        .edit("a.py", "x = 1\n", "x = 2\n");
    log.shell("git commit -am Tame", "[main 1a2b3c4] Tame").prompt("Thanks");
    env.json("resume parts --in codex --no-launch");
    let (server, mut browser) = (Server::start(&env), Chromium::start());
    browser.open(&format!("{}session/claude/parts", server.url));
    browser.wait_for("$('#e2 td strong') && $('#e2 pre .k').textContent == 'return' && $('#e3 ins mark').checkVisibility()");
    browser.wait_for("$('#brief').textContent.includes('1a2b3c4') && !$('#e4 .output').checkVisibility()");
    ["j", "j", "j", "j", "Enter", "y"].into_iter().for_each(|key| browser.press(key));
    browser.wait_for("$('#e4 .output').checkVisibility() && $('#toast').textContent");
    assert_eq!(
        browser.evaluate("navigator.clipboard.readText()"),
        format!("{}session/claude/parts?at=4#e4", server.url)
    );
    browser.click("[data-copy][data-agent=pi]");
    browser.wait_for("$('#toast').textContent.includes('resume')");
    assert_eq!(browser.evaluate("navigator.clipboard.readText()"), "baton resume claude:parts --in pi");
    browser.click("#outline li:last-child a");
    browser.wait_for("document.activeElement.id == 'e5'");
    browser.leave_by(|browser| browser.click(".path a[href]"));
    browser.wait_for(
        "$('.facts .agent').textContent == 'Codex' && $('#e2 .agent').textContent == 'Claude Code'",
    );

    browser.open(&format!("{}session/claude/{CLAUDE}", server.url));
    browser.leave_by(|browser| browser.click("#brief dd:last-child a"));
    browser.wait_for("$('#heading').textContent.includes('started this subagent')");
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_session_is_loaded_around_the_reader_who_keeps_their_place() {
    let env = TestEnv::empty();
    write_long_session(&env, 5_000);
    let (server, mut browser) = (Server::start(&env), Chromium::start());
    browser.open(&format!("{}session/claude/long", server.url));
    browser.wait_for("$$('#outline a').length == 1000 && $('#brief')");
    browser.wait_for("(scrollBy(0, 900), $('#e600'))");
    browser.wait_for("!$('#e1') && $$('.event').length < 500");
    browser.wait_for("(scrollBy(0, -900), $('#e1'))");

    browser.leave_by(|browser| browser.click("#outline a[data-position='2001']"));
    browser.wait_for("$('#e2000') && document.activeElement.id == 'e2001'");
    assert_eq!(browser.evaluate(FIRST_IN_VIEW)[0], "e2001");
    browser.click("#e2003 summary");
    browser.evaluate("scrollBy(0, 77)");
    let place = browser.evaluate(FIRST_IN_VIEW);
    browser.wait_for(&format!("Math.abs(history.state.top - {}) <= 1", place[1]));
    // A page scrolls by whole pixels, and events have fractions of one.
    let (id, top) = (&place[0], &place[1]);
    let is_there = format!(
        "$('#e2000') && $('#e2003 details').open && (([id, top]) => id == {id} && Math.abs(top - {top}) <= 1)({FIRST_IN_VIEW})"
    );
    browser.leave_by(|browser| drop(browser.call("Page.reload", json!({}))));
    browser.wait_for(&is_there);
    browser.leave_by(|browser| browser.press("G"));
    browser.wait_for("document.activeElement.id == 'e5000'");
    browser.leave_by(|browser| drop(browser.evaluate("history.back()")));
    browser.wait_for(&is_there);
}

#[test]
#[ignore = "needs Chromium"]
fn a_running_session_updates_and_a_stopped_server_is_noticed() {
    let env = TestEnv::empty();
    let mut log = write_long_session(&env, 39);
    let (server, mut browser) = (Server::start(&env), Chromium::start());
    browser.open(&format!("{}session/claude/long?at=39#e39", server.url));
    log.record(
        "assistant",
        json!([{ "type": "tool_use", "id": "slow", "name": "Bash", "input": { "command": "make" } }]),
    );
    browser.wait_for("$('#e40 .badge').textContent == 'no result'");
    log.record("user", json!([{ "type": "tool_result", "tool_use_id": "slow", "content": "built" }]))
        .prompt("Now ship it");
    browser.wait_for("!$('#e40 .badge') && $('#e41').getBoundingClientRect().bottom < innerHeight");
    browser.wait_for("$('#outline li:last-child').textContent == 'Now ship it'");
    browser.press("g");
    log.reply("Shipped.");
    browser.wait_for("$('#brief').textContent.includes('Shipped.') && !$('#to-end').hidden && scrollY == 0");
    drop(server);
    browser.wait_for("!$('#offline').hidden");
}

#[test]
#[ignore = "needs Chromium"]
fn usage_has_its_charts_and_every_screen_fits_a_narrow_window_in_both_themes() {
    let env = crate::usage::with_claude();
    baton_testkit::install(&env.home);
    let (server, mut browser) = (Server::start(&env), Chromium::start());
    browser.open(&server.url);
    browser.leave_by(|browser| browser.press("u"));
    browser.wait_for("$$('.chart rect').length > 1 && $$('.rankings table').length == 3");
    let output = baton_session::text::amount(env.json("usage")["total"]["output"].as_u64().unwrap());
    browser.leave_by(|browser| browser.click("[aria-label=Period] a:last-child"));
    browser.wait_for(&format!("$$('.figures dd')[2].textContent == '{output}'"));
    browser.leave_by(|browser| browser.click("[aria-label=Measure] a:last-child"));
    browser.wait_for("$('.chart text').textContent == '$0'");

    browser.resize(360);
    for (theme, background) in [("dark", "rgb(17, 18, 23)"), ("light", "rgb(251, 251, 252)")] {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": theme }] }),
        );
        for path in ["", "?q=kiln", "usage", &format!("session/claude/{CLAUDE}"), "session/claude/missing"] {
            browser.open(&format!("{}{path}", server.url));
            browser.wait_for(&format!(
                "{FITS} && getComputedStyle(document.body).backgroundColor == '{background}'"
            ));
        }
    }
    browser.wait_for("$('.empty h2').textContent == 'Not found'");
    let nothing = TestEnv::empty();
    let server = Server::start(&nothing);
    for (path, title) in [("", "No sessions yet"), ("?q=kiln", "No matches"), ("usage", "No model calls")] {
        browser.open(&format!("{}{path}", server.url));
        browser.wait_for(&format!("$('.empty h2').textContent == '{title}'"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn markup_and_script_in_a_session_do_nothing_on_any_screen() {
    let env = TestEnv::empty();
    write_hostile_session(&env);
    env.write("page.html", env.run("show hostile --html").stdout);
    let (server, mut browser) = (Server::start(&env), Chromium::start());
    // The pages must be safe even where the content policy does not hold.
    browser.call("Page.setBypassCSP", json!({ "enabled": true }));
    let paths = [
        "",
        "?q=payload&project=%22%3E%3Cscript%3E",
        "?q=payload",
        "session/claude/hostile/event/6",
        "session/claude/hostile?q=script",
    ];
    let file = format!("file://{}/page.html", env.home.display());
    for url in paths.map(|path| format!("{}{path}", server.url)).iter().chain([&file]) {
        browser.open(url);
        browser.evaluate("$$('details').forEach(it => it.open = true); $$('.prose a:not([href])').forEach(it => it.click())");
        browser.wait_for("!$('#indexing') && document.body.innerText.includes('<script>')");
        let harm = "[window.attacked ?? 0, $$('body script, iframe, body svg, [onerror], a[href^=javascript]').length]";
        assert_eq!(browser.evaluate(harm), json!([0, 0]), "{url}");
        assert_eq!(browser.evaluate(FITS), true, "{url}");
    }
    browser.wait_for("$$('.event').length == 9 && $$('img').length == 1 && $('img').naturalWidth == 1");
    let is_own =
        |url: &&String| url.starts_with(&server.url) || url.starts_with("data:image/png") || **url == file;
    assert_eq!(browser.requests.iter().find(|url| !is_own(url)), None);
}
