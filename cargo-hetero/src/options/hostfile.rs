//! Host files in the spellings of Open MPI, MPICH and the batch systems.

use std::collections::HashMap;
use std::fs;
use std::net::Ipv6Addr;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use hetero_launch::Host;

use super::MOST_RANKS;

const FORMS: &str = "help: write one host a line, as `name`, `name:4` or `name slots=4`";

pub fn read(path: &Path) -> Result<Vec<Host>> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read the host file `{name}`"))?;
    parse(&String::from_utf8_lossy(&bytes)).map_err(|error| anyhow!("`{name}` {error}\n{FORMS}"))
}

/// Hosts in the order of their first lines. A repeated name adds its slots.
fn parse(text: &str) -> Result<Vec<Host>> {
    ensure!(!text.contains('\0'), "is not UTF-8 text");
    let (mut hosts, mut places, mut total) = (Vec::new(), HashMap::new(), 0_usize);
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1..).zip(lines) {
        let line = line.split('#').next().unwrap_or_default().trim();
        if line.is_empty() {
            continue;
        }
        let host = parse_line(line).map_err(|error| anyhow!("line {number}: {error}"))?;
        total = total.saturating_add(host.slots);
        ensure!(
            total <= MOST_RANKS,
            "line {number}: MPI has at most {MOST_RANKS} ranks, and this makes {total} slots"
        );
        let place = *places.entry(host.name.to_ascii_lowercase()).or_insert_with(|| {
            hosts.push(Host { name: host.name, slots: 0 });
            hosts.len() - 1
        });
        hosts[place].slots += host.slots;
    }
    ensure!(!hosts.is_empty(), "names no host");
    Ok(hosts)
}

fn parse_line(line: &str) -> Result<Host> {
    let first = line.split_whitespace().next().unwrap_or_default();
    ensure!(
        first.parse::<Ipv6Addr>().is_err(),
        "launchers cannot take the IPv6 address `{first}`, so give the host's name"
    );
    let spaced = line.replace(':', " : ").replace('=', " = ");
    let words: Vec<_> = spaced.split_whitespace().collect();
    let [name, ref rest @ ..] = words[..] else { bail!("there is no host name") };
    ensure!(is_host_name(name), "`{}` is not a host name", name.escape_debug());

    let (mut rest, mut slots, mut most) = (rest, None, None);
    while let Some(word) = rest.first() {
        let (setting, count, after) = match rest {
            [":", count, after @ ..] => (&mut slots, count, after),
            [key, "=", count, after @ ..] => match &*key.to_lowercase().replace('-', "_") {
                "slots" | "cpu" | "count" => (&mut slots, count, after),
                "max_slots" => (&mut most, count, after),
                _ => bail!("`{key}` is not a setting of a host"),
            },
            [count] if count.parse::<i64>().is_ok() => (&mut slots, count, &[][..]),
            _ => bail!("`{}` makes no sense in `{}`", word.escape_debug(), line.escape_debug()),
        };
        let number = count.parse::<usize>().ok().filter(|&number| number > 0);
        let number = number.with_context(|| format!("`{count}` is not a count of 1 or more"))?;
        ensure!(setting.replace(number).is_none(), "`{line}` gives its slots twice");
        rest = after;
    }
    Ok(Host { name: name.to_owned(), slots: slots.or(most).unwrap_or(1) })
}

/// Launchers hand a name to `ssh`, so it may hold nothing that an option parser or a shell reads.
fn is_host_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.@".contains(it))
        && !name.chars().all(|it| it.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_hosts() {
        let expected = [("a", 3), ("10.0.0.2", 1)];
        for text in [
            "a slots=3\n10.0.0.2 slots=1\n",
            "a:3\n10.0.0.2",
            "a\n10.0.0.2\na\nA\n",
            "a:3 # big\r10.0.0.2\r",
            "a 3\n10.0.0.2 max-slots=1\n",
            "\u{feff}# rack 1\r\n\r\n\ta  Slots = 2 max_slots=8 # big\r\n10.0.0.2 : 1 \r\na cpu=1\r\n",
        ] {
            let hosts = parse(text).unwrap();
            let hosts: Vec<_> = hosts.iter().map(|host| (&*host.name, host.slots)).collect();
            assert_eq!(hosts, expected, "{text:?}");
        }
    }

    #[test]
    fn a_line_that_makes_no_sense_is_named_by_its_number() {
        for (line, cause) in [
            ("b slots=four", "`four` is not a count"),
            ("b:0", "`0` is not a count"),
            ("b:", "`:` makes no sense"),
            ("b c", "`c` makes no sense"),
            ("b slot=2", "`slot` is not a setting"),
            ("b:2 slots=3", "gives its slots twice"),
            ("b,c", "`b,c` is not a host name"),
            ("-b", "`-b` is not a host name"),
            ("4", "`4` is not a host name"),
            ("fd00::2 slots=2", "IPv6"),
        ] {
            let error = parse(&format!("a\n\n{line}\n")).unwrap_err().to_string();
            assert!(error.starts_with("line 3: ") && error.contains(cause), "{error}");
        }
        assert_eq!(parse("# nothing\n").unwrap_err().to_string(), "names no host");
    }
}
