//! The JSON report. Within a schema version, fields are only ever added.

use std::io::Write;

use serde::Serialize;

use super::{Outcome, Rewriting};

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    results: &'a [Outcome],
    #[serde(skip_serializing_if = "Option::is_none")]
    rewrite: Option<&'a Rewriting>,
}

pub fn write(out: &mut impl Write, results: &[Outcome], rewrite: Option<&Rewriting>) -> std::io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Report { schema: SCHEMA, results, rewrite })?;
    writeln!(out)
}
