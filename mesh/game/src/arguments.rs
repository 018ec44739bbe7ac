//! The command line.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use lexopt::Arg::{Long, Short, Value};
use lexopt::Parser;

use crate::sea::Sea;

pub const USAGE: &str = "\
Usage: cargo xtask mesh [OPTION...]           start a broker and every node, play, and check
       cargo xtask mesh worker [OPTION...]    run one node until Ctrl-C, on the broker
       cargo xtask mesh gateway [OPTION...]   that NATS_URL names

  --workers N         worker processes, 1 to 32 (default 2)
  --gateways N        gateway processes, 1 to 100 (default 3)
  --ticks N           ticks to sail before each check, 1 to 100000 (default 300)
  --loss PERCENT      have the broker drop this share of messages between nodes, 0 to 30 (default 0)
  --restart-worker    sail again while a worker is killed and restarted, and check again
  --restart-gateway   the same for a gateway
  --restart-broker    the same for the broker
  --number N          which of the gateways this one is, from 0 (default 0)

All nodes of a game must have the same --gateways, and the same sea:

  --name NAME         the mesh's name (default sea)
  --rate N            ticks a second, 1 to 120 (default 20)
  --columns N         zones of 512 m from west to east, 1 to 64 (default 8)
  --rows N            zones from south to north, 1 to 64 (default 8)
  --ships N           ships that start in each zone, 0 to 10000 (default 32)
  --crew N            riders on every fourth ship, 0 to 7 (default 4)
  --players N         players in all, who each own a ship (default 16 for each gateway)";

#[derive(Clone, Copy)]
pub enum Role {
    Launcher,
    Worker,
    Gateway,
    Benchmark,
    Help,
}

#[derive(Clone)]
pub struct Arguments {
    pub role: Role,
    pub sea: Sea,
    pub workers: u32,
    pub gateways: u32,
    pub number: u32,
    pub ticks: u32,
    pub loss_percent: u32,
    pub restart_worker: bool,
    pub restart_gateway: bool,
    pub restart_broker: bool,
    /// Whether the launcher started this process, and gives it orders.
    pub is_launched: bool,
}

impl Arguments {
    pub fn parse() -> Result<Self> {
        let mut it = Self {
            role: Role::Launcher,
            sea: Sea {
                name: "sea".into(),
                columns: 8,
                rows: 8,
                ships: 32,
                crew: 4,
                players: 0,
                rate: 20,
            },
            workers: 2,
            gateways: 3,
            number: 0,
            ticks: 300,
            loss_percent: 0,
            restart_worker: false,
            restart_gateway: false,
            restart_broker: false,
            is_launched: false,
        };
        let (mut parser, mut players) = (Parser::from_env(), None);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(role) if role == "worker" => it.role = Role::Worker,
                Value(role) if role == "gateway" => it.role = Role::Gateway,
                Value(role) if role == "bench" => it.role = Role::Benchmark,
                Long("workers") => it.workers = number(&mut parser, "workers", 1..=32)?,
                Long("gateways") => it.gateways = number(&mut parser, "gateways", 1..=100)?,
                Long("number") => it.number = number(&mut parser, "number", 0..=99)?,
                Long("ticks") => it.ticks = number(&mut parser, "ticks", 1..=100_000)?,
                Long("loss") => it.loss_percent = number(&mut parser, "loss", 0..=30)?,
                Long("restart-worker") => it.restart_worker = true,
                Long("restart-gateway") => it.restart_gateway = true,
                Long("restart-broker") => it.restart_broker = true,
                Long("name") => it.sea.name = parser.value()?.to_string_lossy().into_owned(),
                Long("columns") => it.sea.columns = number(&mut parser, "columns", 1..=64)?,
                Long("rows") => it.sea.rows = number(&mut parser, "rows", 1..=64)?,
                Long("ships") => it.sea.ships = number(&mut parser, "ships", 0..=10_000)?,
                Long("crew") => it.sea.crew = number(&mut parser, "crew", 0..=7)?,
                Long("players") => players = Some(number(&mut parser, "players", 0..=1_000_000)?),
                Long("rate") => it.sea.rate = number(&mut parser, "rate", 1..=120)?,
                Long("launched") => it.is_launched = true,
                Long("help") | Short('h') => return Ok(Self { role: Role::Help, ..it }),
                _ => bail!("{}\n\n{USAGE}", argument.unexpected()),
            }
        }
        let ships = it.sea.zones() * it.sea.ships;
        it.sea.players = players.unwrap_or(ships.min(16 * it.gateways));
        ensure!(it.sea.players <= ships, "--players must not be more than the {ships} ships");
        ensure!(it.number < it.gateways, "--number must be less than --gateways");
        Ok(it)
    }
}

fn number(parser: &mut Parser, name: &str, range: RangeInclusive<u32>) -> Result<u32> {
    let text = parser.value()?;
    let number = text.to_str().and_then(|text| text.parse().ok());
    number.filter(|number| range.contains(number)).with_context(|| {
        format!("--{name} takes a number from {} to {}, not {text:?}", range.start(), range.end())
    })
}
