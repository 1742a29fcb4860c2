//! `devicegate schema`

use anyhow::Result;

use super::{Exit, output};
use crate::{policy, rules};

pub fn run() -> Result<Exit> {
    output::print(|out| writeln!(out, "{:#}", policy::schema(&rules::keys()))).map(|()| Exit::Fine)
}
