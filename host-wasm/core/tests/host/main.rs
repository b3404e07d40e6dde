//! The host, driven as a browser drives it, over a pretend disk, network and clock.

mod faults;
mod frames;
mod grouping;
mod limits;
mod linked;
mod long_results;
mod models;
mod sharing;
mod sql;
mod starters;
mod transactions;
mod turns;
mod versions;
