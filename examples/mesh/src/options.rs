//! The command line.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use lexopt::Arg::{Long, Short};
use lexopt::Parser;
use nearcast::publish::MAX_GATEWAYS;

use crate::scenario::{COLUMNS, Scenario};

pub const USAGE: &str = "\
Usage: cargo xtask mesh [OPTION...]

  --workers N         worker processes, 1 to 32 (default 2)
  --gateways N        gateway processes, 1 to 64 (default 3)
  --ticks N           ticks to sail before each check, 1 to 100000 (default 300)
  --loss PERCENT      drop this share of all messages, 0 to 30 (default 0)
  --restart-gateway   sail again while a gateway is killed and restarted, and check again
  --restart-broker    the same for the broker";

pub struct Options {
    pub scenario: Scenario,
    pub ticks: u32,
    pub loss_percent: u32,
    pub restart_gateway: bool,
    pub restart_broker: bool,
}

impl Options {
    /// Gives nothing if the user asked for help.
    pub fn parse() -> Result<Option<Self>> {
        let mut options = Self {
            scenario: Scenario { workers: 2, gateways: 3 },
            ticks: 300,
            loss_percent: 0,
            restart_gateway: false,
            restart_broker: false,
        };
        let mut parser = Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("workers") => {
                    options.scenario.workers = number(&mut parser, "workers", 1..=COLUMNS)?;
                }
                Long("gateways") => {
                    let range = 1..=MAX_GATEWAYS as u32;
                    options.scenario.gateways = number(&mut parser, "gateways", range)?;
                }
                Long("ticks") => options.ticks = number(&mut parser, "ticks", 1..=100_000)?,
                Long("loss") => options.loss_percent = number(&mut parser, "loss", 0..=30)?,
                Long("restart-gateway") => options.restart_gateway = true,
                Long("restart-broker") => options.restart_broker = true,
                Long("help") | Short('h') => return Ok(None),
                _ => anyhow::bail!("{}\n\n{USAGE}", argument.unexpected()),
            }
        }
        Ok(Some(options))
    }
}

fn number(parser: &mut Parser, name: &str, range: RangeInclusive<u32>) -> Result<u32> {
    let text = parser.value()?;
    let number = text.to_str().and_then(|text| text.parse().ok());
    number.filter(|number| range.contains(number)).with_context(|| {
        format!("--{name} takes a number from {} to {}, not {text:?}", range.start(), range.end())
    })
}
