//! The proofs in which the source takes the target's terms, with no search for a fault before them.

use super::{SETTINGS, budget};
use crate::prove::driver::undef;
use crate::syntax::{Source, ll};

fn is_proved(text: &str) -> bool {
    let file = Source::new("a.ll", text);
    let claim = ll::pairs(&file)[0].read().ok().unwrap();
    undef::prove(&claim.variants[0], SETTINGS, &budget(3000)).is_some()
}

/// Twenty tests of `%x`, and no memory. `rung` gives `%c` and `%v` in the twelfth.
fn ladder(name: &str, rung: &str) -> String {
    let rungs = (0..20).map(|n| {
        let own = if n == 11 { rung.to_owned() } else { format!("%c = icmp eq i8 %x, {}\n%v = add i8 %y, {n}", 3 * n) };
        let own = own.replace("%c", &format!("%c{n}")).replace("%v", &format!("%v{n}"));
        format!("{own}\nbr i1 %c{n}, label %out{n}, label %next{n}\nout{n}:\nret i8 %v{n}\nnext{n}:\n")
    });
    format!("define i8 @{name}(i8 noundef %x, i8 %y) {{\n{}ret i8 0\n}}\n", String::from_iter(rungs))
}

#[test]
fn a_ladder_with_one_wrong_rung_is_not_proved() {
    let source = ladder("src", "%c = icmp ult i8 %x, 100\n%v = shl i8 %y, 1");
    for (rung, is_right) in [
        ("%c = icmp ule i8 %x, 99\n%v = mul i8 %y, 2", true),
        ("%c = icmp ule i8 %x, 100\n%v = mul i8 %y, 2", false),
        ("%c = icmp ule i8 %x, 99\n%v = mul nsw i8 %y, 2", false),
        ("%c = icmp ule i8 %x, 99\n%v = add i8 %y, %y", false),
        ("%c = icmp samesign ule i8 %x, 99\n%v = mul i8 %y, 2", false),
        ("%c = icmp ule i8 %x, 99\n%v = mul i8 %y, 2\n%q = udiv i8 1, %y", false),
    ] {
        assert_eq!(is_proved(&(source.clone() + &ladder("tgt", rung))), is_right, "{rung}");
    }
}

#[test]
fn the_source_stores_the_targets_value_only_if_that_is_no_more_poison() {
    let function = |name: &str, flags: &str| {
        format!(
            "define i8 @{name}(ptr noundef %p, ptr noundef %q, i8 noundef %x) {{\n%v = add {flags} i8 %x, 1\n\
             store i8 %v, ptr %p\n%r = load i8, ptr %q\nstore i8 0, ptr %p\nret i8 %r\n}}\n"
        )
    };
    for (old, new, is_right) in [("nsw nuw", "nsw", true), ("", "nsw", false), ("nuw", "nsw", false)] {
        assert_eq!(is_proved(&(function("src", old) + &function("tgt", new))), is_right, "{old} to {new}");
    }
}
