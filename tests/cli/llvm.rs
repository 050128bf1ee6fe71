//! The interpreter against LLVM 22's constant folder.

use num_bigint::BigUint;
use rayon::prelude::*;

use super::*;

/// `T` is the type, `W` a wider one and `B` its `i1`. Each `$` is an operand.
fn integer_instructions() -> Vec<String> {
    let each =
        |names: &str, template: &str| names.split(',').map(|name| template.replace("OP", name)).collect::<Vec<_>>();
    [
        each("add,sub,mul,udiv,sdiv,urem,srem,shl,lshr,ashr,and,or,xor", "T=OP T $, $"),
        each("add nsw,add nuw,sub nsw,sub nuw,mul nsw,mul nuw,shl nsw,shl nuw,lshr exact,sdiv exact,or disjoint", "T=OP T $, $"),
        each("eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge", "B=icmp OP T $, $"),
        each("umin,umax,smin,smax,uadd.sat,sadd.sat,usub.sat,ssub.sat", "T=call T @llvm.OP(T $, T $)"),
        each("ctpop,bitreverse", "T=call T @llvm.OP(T $)"),
        each("abs,ctlz,cttz", "T=call T @llvm.OP(T $, i1 false)"),
        each("abs,ctlz,cttz", "T=call T @llvm.OP(T $, i1 true)"),
        each("fshl,fshr", "T=call T @llvm.OP(T $, T $, T $)"),
        each("ucmp,scmp", "W=call W @llvm.OP(T $, T $)"),
        each("uadd,sadd,usub,ssub,umul,smul", "B=call {T, B} @llvm.OP.with.overflow(T $, T $)\n%r = extractvalue {T, B} %t, 1"),
        each("zext,sext", "W=OP T $ to W"),
        each("trunc", "B=OP W $ to B"),
        each("add,mul,and,or,xor,smin,smax,umin,umax", "T=call T @llvm.vector.reduce.OP(<3 x T> <T $, T $, T $>)"),
        each("0,1", "T=shufflevector <2 x T> <T $, T $>, <2 x T> <T $, T $>, <3 x i32> <i32 3, i32 0, i32 poison>\n%r = extractelement <3 x T> %t, i8 OP"),
    ]
    .concat()
}

/// Floats travel as their bits, so that no reader of decimals is involved.
fn float_instructions(float: &str) -> Vec<String> {
    let operand = format!("{float} bitcast (T $ to {float})");
    let bare = &operand[float.len()..];
    let as_bits = |text: String| format!("T={text}\n%r = bitcast {float} %t to T");
    let calls = |names: &str, count: usize| {
        let call = |name| as_bits(format!("call {float} @llvm.{name}({})", vec![operand.as_str(); count].join(", ")));
        names.split(' ').map(call).collect::<Vec<_>>()
    };
    [
        ["fadd", "fsub", "fmul", "fdiv", "frem"].map(|name| as_bits(format!("{name} {operand}, {bare}"))).to_vec(),
        ["oeq", "olt", "uge", "one", "uno"].map(|name| format!("B=fcmp {name} {operand}, {bare}")).to_vec(),
        ["fptosi", "fptoui"].map(|name| format!("T={name} {operand} to T")).to_vec(),
        ["sitofp", "uitofp"].map(|name| as_bits(format!("{name} T $ to {float}"))).to_vec(),
        calls("fabs floor ceil trunc round rint", 1),
        calls("copysign minimum maximum", 2),
        calls("fma", 3),
    ]
    .concat()
}

fn function(name: &str, template: &str, width: u32, rng: &mut fastrand::Rng) -> String {
    let (result, body) = template.split_once('=').unwrap();
    let first = if body.contains('\n') { "%t" } else { "%r" };
    let text = format!("define {result} @{name}() {{\n{first} = {body}\nret {result} %r\n}}\n");
    let (modulus, mut filled) = (BigUint::from(1u8) << width, String::new());
    for letter in text.chars() {
        let (small, random) = (BigUint::from(rng.u8(0..3)), BigUint::from(rng.u128(..)).pow(2));
        let corners = [
            small.clone(),
            &modulus * 3u8 - 1u8 - &small,
            (&modulus >> 1) + &modulus * 2u8 - small,
            rng.u32(..=width).into(),
            random.clone(),
            random,
        ];
        filled += &match letter {
            '$' => (&corners[rng.usize(..corners.len())] % &modulus).to_string(),
            'T' => format!("i{width}"),
            'W' => format!("i{}", width + 7),
            'B' => "i1".to_owned(),
            _ => letter.to_string(),
        };
    }
    filled
}

fn is_nan(shown: &str, fraction_bits: u32, width: u32) -> bool {
    let hex = shown.split_once("0x").map(|(_, rest)| rest.split([',', ')']).next().unwrap());
    let (magnitude, fraction) = (u128::MAX >> (129 - width), (1 << fraction_bits) - 1);
    hex.is_some_and(|hex| u128::from_str_radix(hex, 16).unwrap() & magnitude > magnitude & !fraction)
}

#[test]
fn the_interpreter_agrees_with_llvm() {
    if !has_llvm() {
        return;
    }
    let integers = [1, 3, 8, 64, 128, 129].map(|width| (width, None, integer_instructions()));
    let floats = [("half", 16, 10), ("float", 32, 23), ("double", 64, 52)];
    let floats = floats.map(|(name, width, fraction)| (width, Some(fraction), float_instructions(name)));
    [&integers[..], &floats].concat().into_par_iter().for_each(|(width, fraction, templates)| {
        let mut rng = fastrand::Rng::with_seed(width.into());
        let repeated = templates.iter().cycle().take(3 * templates.len()).enumerate();
        let functions: Vec<String> =
            repeated.map(|(number, it)| function(&format!("f{number}"), it, width, &mut rng)).collect();
        let folder = Folder::with(&[("a.ll", &functions.concat())]);
        folder.tool("opt-22 -S -passes=instsimplify a.ll -o b.ll");
        let folded = folder.read("b.ll");
        assert!(folded.matches(" = ").count() < functions.len() / 5, "LLVM folded too little:\n{folded}");

        for (number, text) in functions.iter().enumerate() {
            let [ours, llvms] = ["a", "b"].map(|file| folder.run(&format!("run {file}.ll f{number}")));
            assert!(ours.status < 2 && llvms.status < 2, "{text}{}{}", ours.err, llvms.err);
            // The folder may refine: it ignores flags, and turns UB into poison, or at i1 into a value.
            let has_flag = ["nsw", "nuw", "exact", "disjoint"].iter().any(|flag| text.contains(flag));
            let is_refined = has_flag && ours.out.contains("poison")
                || ours.status == 1 && (width == 1 || llvms.out.contains("poison"));
            let are_nans = fraction.is_some_and(|bits| [&ours, &llvms].iter().all(|run| is_nan(&run.out, bits, width)));
            assert!(
                ours.out == llvms.out || is_refined || are_nans,
                "{text}is {}but LLVM gives {}",
                ours.out,
                llvms.out
            );
        }
    });
}
