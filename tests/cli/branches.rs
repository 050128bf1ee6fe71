//! Rules with `br`.

use super::Folder;

const SOURCE: &str = "%c = icmp eq i8 %x, 0\nbr %c, label %zero, label %other\nzero:\n%a = add %x, 1\nbr label %end\n\
                      other:\n%b = icmp ne %x, 0\nbr %d, label %end, label %out\nend:\nret %x\nout:\nret %x\n=>\n";

#[test]
fn a_block_is_compared_where_the_source_reaches_it() {
    for (target, verdict, reason) in [
        ("zero:\n%a = 1", "proved", ""),
        ("other:\n%b = true\nout:\nret (umax %x, 1)", "proved", ""),
        ("br (icmp ne %x, 0), label %other, label %zero", "proved", ""),
        ("zero:\n%a = 2", "refuted", ""),
        ("end:\nret 0", "refuted", ""),
        ("br %c, label %other, label %zero", "refuted", "next block"),
        ("br %d, label %zero, label %other", "refuted", ""),
        ("zero:\nbr %d, label %end, label %end", "refuted", ""),
        ("other:\n%b = icmp ne (udiv %x, %x), 0", "unsupported", "`udiv` under a branch"),
        ("other:\nbr label %zero", "unsupported", "earlier block"),
        ("out:\nret %x\nzero:\n%a = 1", "error", "source's order"),
        ("nowhere:\n%a = 1", "error", "no block `nowhere:`"),
        ("zero:\nret 0", "error", "both sides must return"),
    ] {
        let result = Folder::with(&[("a.opt", &format!("{SOURCE}{target}\n"))]).results("verify a.opt").remove(0);
        assert!(
            result["verdict"] == verdict && result["reason"].as_str().unwrap_or("").contains(reason),
            "{target}: {result}"
        );
    }
}
