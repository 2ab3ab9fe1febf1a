//! The two HTML pages, in Chromium.

use std::net::TcpListener;

use serde_json::json;

use super::browser::Browser;
use crate::support::{Scenario, png};

const WIDTHS: [u32; 2] = [320, 1280];
const OVERFLOWS: &str = "document.documentElement.scrollWidth > document.documentElement.clientWidth";

fn preview(s: &Scenario, browser: &mut Browser, width: u32) {
    s.run(&["preview", "--out", "page.html"]).exits(0);
    browser.open(&s.writer.join("page.html"), width);
}

#[test]
#[ignore = "needs Chromium: use tests/run"]
fn a_post_can_run_no_script_and_open_no_connection() {
    let (s, listener) = (Scenario::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let mark = "document.body.dataset.ran = 1";
    let html = format!(
        "<div><script>{mark}</script><img src=\"data:,\" onerror=\"{mark}\"><svg onload=\"{mark}\"></svg>\
         <img src=\"{url}a.png\"><link rel=\"preconnect\" href=\"{url}\"><script src=\"{url}a.js\"></script>\
         <style>@import '{url}a.css'; div {{ background: url({url}b.png) }}</style>\
         <iframe src=\"{url}\"></iframe><video src=\"{url}a.mp4\"></video><object data=\"{url}\"></object>\
         <meta http-equiv=\"refresh\" content=\"0; url={url}\"><a href=\"{url}\" target=\"_blank\">Go</a></div>"
    );
    s.post_with("tea", "title: '\"></iframe><script>document.body.dataset.ran = 1</script>'", &html);
    let mut browser = Browser::start();
    preview(&s, &mut browser, 1280);
    assert_eq!(
        browser.in_first_frame("[document.scripts.length, document.body.dataset.ran]"),
        json!([2, null])
    );
    assert_eq!(browser.in_page("[document.scripts.length, frames.length]"), json!([0, 1]));
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "the preview opened a connection");

    // Where nothing guards it, the script does leave its mark.
    s.write("bare.html", format!("<body><script>{mark}</script>"));
    browser.open(&s.writer.join("bare.html"), 1280);
    assert_eq!(browser.in_page("document.body.dataset.ran"), "1");
}

#[test]
#[ignore = "needs Chromium: use tests/run"]
fn the_preview_shows_images_and_fits_any_screen() {
    let (s, long) = (Scenario::new(), "w".repeat(150));
    s.write("content/a cup.png", png(1));
    s.write("content/wide.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="3000" height="20"/>"#);
    let body = format!(
        "![Cup](<a cup.png>)\n\n[![Wide](wide.svg)](wide.svg)\n\n<img src='a%20cup.png'>\n\n{long}\n\n\
         ```\n{long}\n```\n\n| {long} | b |\n|---|---|\n| 1 | 2 |\n\n<div style=\"width: 2000px\">Wide</div>"
    );
    s.post_with(&long, &format!("title: {long}\nimage: a cup.png"), &body);
    let mut browser = Browser::start();
    for width in WIDTHS {
        preview(&s, &mut browser, width);
        let images = browser.in_first_frame("[...document.images].map(image => image.naturalWidth)");
        assert_eq!(images, json!([1, 1, 3000, 1]));
        assert_eq!(
            [browser.in_page(OVERFLOWS), browser.in_first_frame(OVERFLOWS)],
            [false, false],
            "{width}"
        );
        assert_eq!(browser.in_first_frame("innerHeight > 400"), true, "{width}");
    }
}

#[test]
#[ignore = "needs Chromium: use tests/run"]
fn the_list_leads_to_every_post_of_a_large_preview() {
    let s = Scenario::new();
    (0..1100).for_each(|number| s.post(&format!("p{number}"), ""));
    let mut browser = Browser::start();
    preview(&s, &mut browser, 1280);
    let shown = browser.in_page(
        "document.querySelector('nav a:last-child').click();
         [...document.querySelectorAll('iframe')]
             .filter(frame => frame.checkVisibility())
             .map(frame => frame.contentWindow !== null && frame.srcdoc.includes('All on p0.'))",
    );
    assert_eq!(shown, json!([true]));
}

#[test]
#[ignore = "needs Chromium: use tests/run"]
fn the_calendar_is_a_month_when_wide_and_a_list_when_narrow() {
    let s = Scenario::new();
    let title = format!("<script>alert(1)</script>{}", "w".repeat(150));
    s.configure("slots = ['07:30', '14:30']", "");
    s.post("tea", &format!("title: {title}\nslot: 2031-03-05 07:30"));
    s.write("page.html", &s.run(&["calendar", "--month", "2031-03", "--format", "html"]).exits(0).stdout);
    let mut browser = Browser::start();
    // The fifth is a Wednesday.
    for (width, column) in WIDTHS.into_iter().zip([0, 2]) {
        browser.open(&s.writer.join("page.html"), width);
        let found = browser.in_page(
            "const title = document.querySelector('.title'), day = title.closest('.day');
             [title.textContent, Math.round((day.offsetLeft - day.parentNode.offsetLeft) / day.offsetWidth)]",
        );
        assert_eq!((found, browser.in_page(OVERFLOWS)), (json!([title, column]), json!(false)));
    }
}
