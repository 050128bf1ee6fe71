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

/// Forty calls, each under a test of its own, and no memory. `call` is the twelfth.
fn guarded_calls(name: &str, call: &str) -> String {
    let rounds = (0..40).map(|n| {
        let own = if n == 11 { call.to_owned() } else { format!("call void @f(ptr %p, i8 {n})") };
        format!(
            "%c{n} = icmp ult i8 %x, {n}\nbr i1 %c{n}, label %t{n}, label %j{n}\nt{n}:\n{own}\nbr label %j{n}\nj{n}:\n"
        )
    });
    format!("define ptr @{name}(ptr %p, ptr %q, i8 noundef %x) {{\n{}ret ptr %p\n}}\n", String::from_iter(rounds))
}

#[test]
fn many_calls_that_only_pass_pointers_on_are_proved_unless_one_differs() {
    let source = guarded_calls("src", "%v = shl i8 %x, 1\ncall void @f(ptr %p, i8 %v)\ncall void @g(ptr null)");
    for (call, is_right) in [
        ("%v = add i8 %x, %x\ncall void @f(ptr %p, i8 %v)\ncall void @g(ptr null)", true),
        ("%v = add i8 %x, %x\ncall void @f(ptr %q, i8 %v)\ncall void @g(ptr null)", false),
        ("%v = add i8 %x, %x\ncall void @f(ptr noundef %p, i8 %v)\ncall void @g(ptr null)", false),
        ("%v = add i8 %x, %x\ncall void @f(ptr undef, i8 %v)\ncall void @g(ptr null)", false),
        ("%v = add i8 %x, %x\ncall void @f(ptr %p, i8 %v)\ncall void @g(i64 0)", false),
        ("%v = add i8 %x, %x\ncall void @f(ptr %p, i8 %v)\ncall void @g(ptr addrspace(1) null)", false),
        ("%v = add i8 %x, %x\ncall void @g(ptr null)\ncall void @f(ptr %p, i8 %v)", false),
        ("%v = add i8 %x, %x\ncall void @f(ptr %p, i8 %v)", false),
    ] {
        assert_eq!(is_proved(&(source.clone() + &guarded_calls("tgt", call))), is_right, "{call}");
    }
}

#[test]
fn a_long_row_of_conditional_stores_is_proved_unless_one_differs() {
    let function = |name: &str, value: &str| {
        let rounds = (0..600).map(|n| {
            let own = if n == 300 { value } else { "add i32 %x, 0" };
            format!(
                "%c{n} = icmp eq i32 %x, {n}\nbr i1 %c{n}, label %t{n}, label %j{n}\nt{n}:\n%v{n} = {own}\n\
                 store i32 %v{n}, ptr %p\nbr label %j{n}\nj{n}:\n"
            )
        });
        format!("define void @{name}(ptr noundef %p, i32 noundef %x) {{\n{}ret void\n}}\n", String::from_iter(rounds))
    };
    for (value, is_right) in [("add i32 %x, %x", true), ("add i32 %x, 1", false)] {
        assert_eq!(is_proved(&(function("src", "shl i32 %x, 1") + &function("tgt", value))), is_right, "{value}");
    }
}
