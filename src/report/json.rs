//! The JSON report. Within a schema version, fields are only ever added.

use std::io::Write;

use serde::Serialize;

use super::Outcome;

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    results: &'a [Outcome],
}

pub fn write(out: &mut impl Write, results: &[Outcome]) -> std::io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Report { schema: SCHEMA, results })?;
    writeln!(out)
}
