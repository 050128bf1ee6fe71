//! The HTML report in a browser, at a desk's width and at a phone's.

use super::*;

/// What `script` returns when it runs at the end of the page. It has `$`, `all`, `text` and `enter`.
fn in_browser(folder: &Folder, width: u32, address: &str, script: &str) -> Value {
    let helpers = "const $ = it => document.querySelector(it), all = it => [...document.querySelectorAll(it)], \
        text = it => all(it).map(own => own.innerText), \
        enter = (id, value) => Object.assign($(id), { value }).dispatchEvent(new Event('input'));";
    let run = format!("(async () => {{ {helpers} {script} }})().catch(String).then(it => parent.postMessage(it, '*'))");
    folder.write("inner.html", format!("{}<script>{run}</script>", folder.read("foldproof-out/report.html")));
    // A headless window cannot be as narrow as a frame can.
    folder.write(
        "outer.html",
        format!(
            "<script>onmessage = it => document.title = encodeURIComponent(JSON.stringify(it.data))</script>\
             <iframe width={width} height=800 src='inner.html#{address}'></iframe>"
        ),
    );
    // SAFETY: it has no preconditions.
    let sandbox = if unsafe { libc::geteuid() } == 0 { "--no-sandbox" } else { "" };
    let quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let page = folder.tool(&format!(
        "chromium --headless {sandbox} {quiet} --user-data-dir=profile --virtual-time-budget=60000 --dump-dom outer.html"
    ));
    let title = page.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).expect(&page).0;
    serde_json::from_str(&percent_encoding::percent_decode_str(title).decode_utf8_lossy()).unwrap()
}

#[test]
fn names_stay_text_and_changes_are_dated() {
    if !has_tools(&["chromium"]) {
        return;
    }
    let folder = formats::odd_names();
    folder.run("corpus in");
    folder.write("in/b.opt", [RIGHT, &WRONG.replace("wrong", "right")].concat());
    folder.run("corpus in");
    let page = in_browser(&folder, 1200, "", "return [document.body.innerText, all('img').length]");
    let shown = page[0].as_str().unwrap();
    for part in
        ["5 of 5", "</script><img", "Finished ", "Since the run of ", "Changed: 2.", "proved at every width\trefuted"]
    {
        assert!(shown.contains(part) && page[1] == 0, "no {part} in\n{shown}");
    }
}

/// 254 cases: one fails, one is refuted as expected, and two are unsupported as expected.
fn large_run() -> Folder {
    let right: String = (0..250)
        .map(|it| format!("Name: a-rule-with-a-long-name/{it}\n%r = add i16 %x, {it}\n=>\n%r = add {it}, %x\n\n"))
        .collect();
    let others = format!(
        "{WRONG}; expect: refuted\nName: known\n%r = shl %x, 1\n=>\n%r = add %x, %x\n\n; expect-all: unsupported\n"
    );
    let folder = Folder::with(&[
        ("in/a.opt", &right),
        ("in/b.opt", &(others + &"Name: joins\n%r = phi %p\n=>\n%r = 0\n\n".repeat(2))),
    ]);
    folder.run("corpus in");
    folder
}

#[test]
fn a_large_run_is_grouped_filtered_and_paged() {
    if !has_tools(&["chromium"]) {
        return;
    }
    let script = "const seen = { heading: $('h1').innerText, failing: $('[value=failing] b').innerText, \
            causes: text('#causes span'), constructs: text('#constructs b, #constructs span'), legend: text('#legend span'), \
            verdicts: text('summary b').slice(0, 2), counts: [] }; \
        const count = () => seen.counts.push(parseInt($('#count').innerText)); \
        $('summary').click(); $('#more').click(); \
        seen.more = [all('details').length, all('details[open]').length, all('summary').indexOf(document.activeElement)]; \
        $('#constructs button').click(); count(); $('[value=proved]').click(); count(); $('[value=all]').click(); \
        enter('#file', 'b.opt'); count(); enter('#search', 'REPLAY undef'); count(); return seen";
    let expected = serde_json::json!({
        "heading": "foldproof failed: 1 failing", "failing": "1",
        "causes": ["new poison, by plain values", "another value, by undef"], "constructs": ["2", "`phi`"],
        "legend": ["proved", "refuted", "unsupported"], "verdicts": ["refuted", "refuted, expected"],
        "more": [254, 1, 200], "counts": [2, 250, 4, 1],
    });
    assert_eq!(in_browser(&large_run(), 1200, "", script), expected);
}

#[test]
fn a_case_has_a_link_and_fits_a_phone() {
    if !has_tools(&["chromium"]) {
        return;
    }
    let script = "const open = () => text('[open] summary > :nth-child(2)'), seen = [open()]; \
        all('summary')[1].click(); seen.push(decodeURIComponent(location.hash)); \
        seen.push(all('html, pre, summary > :nth-child(2)').some(it => it.scrollWidth > it.clientWidth)); \
        await new Promise(done => { addEventListener('popstate', done); history.back() }); return [...seen, open()]";
    let (folder, linked) = (large_run(), ["a-rule-with-a-long-name/249"]);
    for width in [390, 1200] {
        let seen = in_browser(&folder, width, "case=in/a.opt:1246", script);
        assert_eq!(seen, serde_json::json!([linked, "#case=in/b.opt:1", false, linked]), "{width}");
    }
}
