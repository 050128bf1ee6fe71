//! `hunt`, on compilers that are made wrong here.

use super::*;

fn summary(folder: &Folder, line: &str) -> (i32, Value) {
    let run = folder.run(&format!("hunt --format json {line}"));
    (run.status, serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err)))
}

/// The instructions of a group's function.
fn instructions(folder: &Folder, group: &Value) -> Vec<String> {
    let text = folder.read(group["file"].as_str().unwrap());
    text.lines().filter(|line| line.starts_with("  ")).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_compiler_that_changes_nothing_has_no_fault() {
    let (status, found) = summary(&Folder::with(&[]), "--pass cat --count 300");
    assert_eq!((status, &found["cases"], &found["proved"]), (0, &300.into(), &300.into()));
}

#[test]
fn a_miscompile_is_reduced_and_grouped_alike_on_any_number_of_cores() {
    let folder = Folder::with(&[]);
    let hunt = |jobs: u32| {
        summary(&folder, &format!("--pass 'sed s/llvm.umin/llvm.smin/' --count 300 --seed 5 --no-undef -j {jobs}"))
    };
    let (status, found) = hunt(1);
    let group = &found["groups"][0];
    assert_eq!((status, &group["kind"], &group["title"]), (1, &"miscompile".into(), &"umin".into()));
    assert!(group["count"].as_u64() > Some(2));
    let reduced = instructions(&folder, group);
    assert!(reduced.len() == 2 && reduced[0].contains("@llvm.umin"), "{reduced:?}");
    let file = group["file"].as_str().unwrap();
    assert_eq!(folder.run(&format!("validate {file} {}", file.replace(".ll", ".out"))).status, 1);
    assert_eq!(hunt(3).1["groups"], found["groups"]);
    assert_eq!(instructions(&folder, group), reduced);
}

#[test]
fn the_seed_decides_the_cases_and_llvm_accepts_them_all() {
    let folder = Folder::with(&[]);
    let cases = |flags: &str| {
        folder.write("log.ll", "");
        folder.run(&format!("hunt --pass 'tee -a log.ll' -j 1 {flags}"));
        folder.read("log.ll")
    };
    let first = cases("--count 100 --seed 1");
    assert!(first == cases("--count 100 --seed 1") && first != cases("--count 100 --seed 2"));
    if has_llvm() {
        let line = format!(
            "--pass 'opt-22 -passes=verify -S' --count 3000 --timeout 0.001 {} {}",
            corpus("pairs"),
            wrong_rewrites()
        );
        let (_, found) = summary(&folder, &line);
        assert_eq!((&found["cases"], &found["crashed"]), (&3000.into(), &0.into()), "{found}");
        assert!(found["seed_functions"].as_u64() > Some(20));
    }
}

#[test]
fn given_functions_are_mutated() {
    let seed =
        "define i8 @f(i8 %x) {\n  %a = xor i8 %x, 77\n  %b = mul i8 %a, 101\n  %c = sub i8 %b, %x\n  ret i8 %c\n}\n";
    let folder =
        Folder::with(&[("a.ll", seed), ("b.ll", "define i8 @g(ptr %p) {\n  %r = load i8, ptr %p\n  ret i8 %r\n}")]);
    let (status, found) = summary(&folder, r#"--pass "sed '/ mul i8/s/, 101$/, 103/'" --count 20 --no-undef ."#);
    assert_eq!((status, &found["seed_functions"], &found["skipped_seed_functions"]), (1, &1.into(), &1.into()));
    assert!(instructions(&folder, &found["groups"][0])[0].ends_with(", 101"));
    assert!(folder.run("hunt --pass cat b.ll").err.contains("none of those files has a function"));
}

#[test]
fn a_crash_or_a_hang_is_a_finding_and_costs_one_case() {
    let script = "module=$(cat)\ncase $module in *ctpop*) echo \"LLVM ERROR: cannot count %$$\" >&2; exit 1;; esac\n\
                  case $module in *ucmp*) sleep 60;; esac\nprintf '%s\\n' \"$module\"\n";
    let folder = Folder::with(&[("cc.sh", script)]);
    let (status, found) = summary(&folder, "--pass 'sh cc.sh' --count 150 --seed 3");
    let groups = found["groups"].as_array().unwrap();
    assert_eq!((status, column(groups, "kind")[0], column(groups, "title")[0]), (1, "crash", "cannot count"));
    assert_eq!(groups[1]["kind"], "hang");
    assert!(groups.iter().all(|group| instructions(&folder, group).len() == 2));
    let total: u64 = ["proved", "crashed", "hung"].iter().map(|name| found[name].as_u64().unwrap()).sum();
    assert!(total == 150 && found["proved"].as_u64() > Some(120), "{found}");
}

#[test]
fn a_command_that_cannot_be_hunted_in_is_refused_at_once() {
    for (command, cause) in [
        ("no-such-compiler", "not found"),
        ("true", "cannot be checked"),
        ("echo hello", "cannot be checked"),
        ("cat; truncate -s 300M /dev/stdout", "more than 256 MiB"),
    ] {
        let run = Folder::with(&[]).run(&format!("hunt --pass '{command}'"));
        assert!(run.status == 2 && run.err.contains(cause), "{command}: {}", run.err);
    }
}

#[test]
fn a_back_end_that_is_made_wrong_is_caught_with_a_program() {
    let folder = Folder::with(&[]);
    if has_tools(&["llc-22", "clang-22", "ld.lld-22", "qemu-riscv64"]) {
        let (status, found) =
            summary(&folder, "--pass 'llc-22 -mtriple=riscv64 -mattr=+m,+zbb | sed s/maxu/max/' --count 400");
        let group = found["groups"]
            .as_array()
            .unwrap()
            .iter()
            .find(|group| group["title"].as_str().unwrap().contains("umax"))
            .unwrap();
        let program = Command::new("sh")
            .arg(group["file"].as_str().unwrap().replace(".ll", ".sh"))
            .current_dir(&folder.0)
            .output();
        assert_eq!((status, program.unwrap().status.code()), (1, Some(1)));
    }
}
