//! Each definition of a vendor's instruction, against the instruction itself on a processor or an emulator.

use rayon::prelude::*;
use regex_lite::Regex;
use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Machine {
    compile: String,
    #[serde(default)]
    run: String,
    /// Assembly that ends the process with status 0.
    #[serde(default)]
    exit: String,
    /// A flag that this processor must have.
    needs: Option<String>,
    /// A use of a definition, its assembly, the assembly's constraints, and the values of `@`.
    rows: Vec<(String, String, String, Vec<u32>)>,
}

fn machines() -> std::collections::BTreeMap<String, Machine> {
    toml::from_str(include_str!("instructions.toml")).unwrap()
}

/// Two functions that take their operands from memory: one by the definition, and one by the assembly.
fn functions(folder: &Folder, number: usize, [used, assembly, constraints]: [&str; 3]) -> String {
    folder.write("a.opt", format!("%r = {used}\n=>\n%r = poison"));
    let exported = folder.run("export a.opt");
    assert_eq!(exported.status, 0, "{used}: {}", exported.err);
    let header = Regex::new(r"define (.*) @src\((.*)\)").unwrap().captures(&exported.out).unwrap();
    let parameters = || header[2].split(", ").map(|parameter| parameter.rsplit_once(' ').unwrap()).zip(0..);
    let loads: String = parameters()
        .map(|((ty, name), at)| {
            format!("%p{at} = getelementptr [64 x i8], ptr %in, i32 {at}\n{name} = load {ty}, ptr %p{at}\n")
        })
        .collect();
    let wrap = |name: &str, callee: String| {
        let (result, operands) = (&header[1], &header[2]);
        format!(
            "define void @{name}{number}(ptr %out, ptr %in) {{\n{loads}%r = call {result} {callee}({operands})\nstore {result} %r, ptr %out\nret void\n}}\n"
        )
    };
    exported.out.replace("@src", &format!("@src{number}")).replace("@tgt", &format!("@tgt{number}"))
        + &wrap("defined", format!("@src{number}"))
        + &wrap("real", format!("asm \"{}\", \"{constraints}\"", assembly.replace(';', "\\0A")))
}

fn agree(machine: &Machine, (used, assembly, constraints, immediates): &(String, String, String, Vec<u32>)) -> bool {
    let (folder, values) = (Folder::with(&[]), if immediates.is_empty() { &[0][..] } else { immediates });
    let (mut module, mut checks) = (String::new(), String::new());
    for (number, value) in values.iter().enumerate() {
        let [used, assembly] = [used, assembly].map(|text| text.replace('@', &value.to_string()));
        let text = functions(&folder, number, [&used, &assembly, constraints]);
        module.extend(text.lines().filter(|line| !line.starts_with("declare")).map(|line| format!("{line}\n")));
        checks += &format!("CHECK({number}) ");
    }
    folder.write("a.ll", module);
    folder.write(
        "b.c",
        format!("#define CHECKS {checks}\n#define EXIT {:?}\n{}", machine.exit, include_str!("instructions.c")),
    );
    folder.tool(&format!(
        "clang-22 -O1 -w -ffreestanding -nostdlib -static -fuse-ld=lld {} a.ll b.c -o a",
        machine.compile
    ));
    let words = shlex::split(&format!("{} {}/a", machine.run, folder.0.path().display())).unwrap();
    Command::new(&words[0]).args(&words[1..]).current_dir(&folder.0).output().unwrap().status.success()
}

#[test]
fn each_definition_computes_what_its_instruction_does() {
    let processor = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let mut wrong: Vec<String> = Vec::new();
    for (name, machine) in machines() {
        let tools: Vec<&str> =
            ["clang-22", "ld.lld-22"].into_iter().chain(machine.run.split_whitespace().next()).collect();
        if machine.needs.as_ref().is_some_and(|flag| !processor.contains(flag)) {
            say_skipped(&format!("this processor cannot run {name}"));
        } else if has_tools(&tools) {
            wrong.par_extend(machine.rows.par_iter().filter(|row| !agree(&machine, row)).map(|row| row.0.clone()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_definition_of_another_instruction_is_caught() {
    let row = |assembly: &str| ("riscv.addw %a, %b".to_owned(), assembly.to_owned(), "=r,r,r".to_owned(), vec![]);
    if has_tools(&["clang-22", "ld.lld-22", "qemu-riscv64"]) {
        let verdicts =
            ["addw $0, $1, $2", "add $0, $1, $2"].map(|assembly| agree(&machines()["riscv"], &row(assembly)));
        assert_eq!(verdicts, [true, false]);
    }
}

#[test]
fn llvm_folds_the_amdgpu_bit_fields_as_they_are_defined() {
    let calls = ["ubfe", "sbfe"].into_iter().flat_map(|name| (0..40).map(move |at| (name, at * 7 % 40, at)));
    let module: String = calls
        .map(|(name, offset, width)| {
            let call = format!("call i32 @llvm.amdgcn.{name}.i32(i32 %x, i32 {offset}, i32 {width})");
            format!("define i32 @{name}{width}(i32 %x) {{\n%r = {call}\nret i32 %r\n}}\n")
        })
        .collect();
    let folder = Folder::with(&[("a.ll", &module)]);
    if has_llvm() {
        folder.tool("opt-22 -mtriple=amdgcn -passes=instcombine -S a.ll -o b.ll");
        assert!(!folder.read("b.ll").contains("call i32 @llvm.amdgcn"));
        assert_eq!(column(&folder.results("validate a.ll b.ll"), "verdict"), ["proved"; 80]);
    }
}
