use super::cranelift::CRANELIFT;
use super::go::GO;
use crate::syntax::Source;

#[test]
fn every_built_in_definition_is_well_formed() {
    for compiler in [&GO, &CRANELIFT] {
        let faults = compiler.definitions(&Source::new("", "")).unwrap().faults();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
