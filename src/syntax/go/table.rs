//! What the `*Ops.go` files say of each operation and block.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Table {
    /// Whether each is commutative, so that a pattern also matches its first two arguments exchanged.
    pub operations: FxHashMap<String, bool>,
}

impl Table {
    pub fn add(&mut self, file: &str) {
        let code = file.lines().flat_map(|line| line.split("//").next().unwrap_or(line).split_whitespace());
        for row in String::from_iter(code).split("{name:\"").skip(1) {
            let name = row.split('"').next().unwrap_or(row);
            *self.operations.entry(name.to_owned()).or_default() |= row.contains("commutative:true");
        }
    }

    pub fn is_commutative(&self, op: &str) -> bool {
        self.operations.get(op) == Some(&true)
    }
}
