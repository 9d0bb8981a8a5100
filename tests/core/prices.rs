//! The table of prices and offerings, and a caller's own.

use gpu_pool_composer::contract::{Accelerator, Prices, Size, SizeRow};
use gpu_pool_composer::{Findings, Source};
use serde_json::json;

use crate::support::*;

const HEADER: &str = "region,instanceType,usdPerHour";

fn row(prices: &Prices, size: Size, region: &str) -> SizeRow {
    prices
        .size_row(Accelerator::L4, size, Some(&region.parse().unwrap()))
        .unwrap()
}

fn own(content: impl AsRef<[u8]>) -> Result<Prices, Findings> {
    Prices::read(&Source::new("rates.csv", content))
}

#[test]
fn a_row_has_cluster_managers_fields() {
    let mut row = json!(row(
        &own(format!(
            "{HEADER},asOf\neu-central-1,g6.8xlarge,2.5,2026-01-01"
        ))
        .unwrap(),
        Size::Xlarge8,
        "eu-central-1"
    ));
    let regions = row.as_object_mut().unwrap().remove("offeredIn").unwrap();
    assert!(regions.as_array().unwrap().contains(&json!("eu-central-1")));
    assert_eq!(
        row,
        json!({
            "accelerator": "nvidia-l4", "instanceType": "g6.8xlarge", "size": "8xlarge", "vcpu": 32, "memoryGiB": 128,
            "gpus": 1, "gpuMemoryGiB": 24, "usableVcpu": 31, "usableMemoryGiB": 118.3, "computeCapability": "8.9",
            "instanceStoreDisks": 2, "instanceStoreDiskGB": 450, "instanceStoreGB": 900, "offered": true,
            "pricePerHourUSD": 2.5, "priceSource": "your own price in rates.csv", "priceAsOf": "2026-01-01",
        })
    );
}

#[test]
fn the_backend_keeps_its_eight_keys() {
    let instance = json!(Accelerator::L4.instance(Size::Xlarge));
    let keys: Vec<_> = instance.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        [
            "gpuMemoryGiB",
            "gpus",
            "instanceType",
            "memoryGiB",
            "size",
            "usableMemoryGiB",
            "usableVcpu",
            "vcpu"
        ]
    );
}

#[test]
fn another_regions_price_never_stands_in() {
    let prices = own(format!("{HEADER}\neu-central-1,g6.xlarge,0.5")).unwrap();
    for (region, offered, note) in [
        (
            "ca-west-1",
            Some(false),
            "g6.xlarge is not offered in ca-west-1",
        ),
        (
            "eu-central-9",
            None,
            "the table has no price for g6.xlarge in eu-central-9",
        ),
    ] {
        let row = row(&prices, Size::Xlarge, region);
        assert_eq!(
            (row.price_per_hour_usd, row.price_source, row.offered),
            (None, None, offered)
        );
        assert_eq!(row.price_note.unwrap(), note);
    }
}

#[test]
fn own_prices_lie_over_the_list_and_tell_a_newer_offering() {
    let prices = own(format!(
        "{HEADER}\nca-west-1,g6.xlarge,0.5\neu-central-1,g6.xlarge,0.25\neu-central-1,m5.large,0.1"
    ))
    .unwrap();
    assert_eq!(row(&prices, Size::Xlarge, "ca-west-1").offered, Some(true));
    assert_eq!(
        row(&prices, Size::Xlarge, "eu-central-1").price_per_hour_usd,
        Some(0.25)
    );
    let listed = row(&prices, Size::Xlarge2, "eu-central-1");
    assert_eq!(
        listed,
        row(&Prices::default(), Size::Xlarge2, "eu-central-1")
    );
    assert!(
        listed.price_source.unwrap().contains("EU (Frankfurt)") && listed.price_as_of.is_some()
    );
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_gives_the_same_price() {
    let clean = format!("{HEADER}\neu-central-1,g6.xlarge,0.85\n");
    let utf16 = "\u{feff}"
        .encode_utf16()
        .chain(clean.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [Vec<u8>; 5] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16,
        "\nNote, USDperHour ,Region,InstanceType,\n\"a,\nb\",\"0.85\", eu-central-1 ,g6.xlarge,\n,,,,\n".into(),
        clean.trim_end().into(),
    ];
    for file in files {
        assert_eq!(
            row(&own(file).unwrap(), Size::Xlarge, "eu-central-1").price_per_hour_usd,
            Some(0.85)
        );
    }
}

#[test]
fn every_faulty_row_is_named_with_its_line() {
    let rows = [
        HEADER,
        "Frankfurt,g6.xlarge,$1",
        "eu-central-1,g6.metal,1",
        "eu-central-1,g6.xlarge,0,85",
        "eu-central-1,g6.xlarge,-1",
        "eu-central-1,g6.xlarge,NaN",
        "eu-central-1,g6.xlarge",
        "eu-central-1,g6,1",
        "eu-central-1,g5.xlarge,1",
        "eu-central-1,g5.xlarge,2",
    ];
    for end in ["\n", "\r\n"] {
        let findings = own(rows.join(end)).unwrap_err();
        let lines: Vec<_> = findings.iter().map(|it| it.line.unwrap()).collect();
        assert_eq!(lines, [2, 2, 3, 4, 5, 6, 7, 8, 10], "{findings}");
    }
    let semicolons = own(HEADER.replace(',', ";")).unwrap_err();
    assert!(semicolons.to_string().contains("separate cells by commas"));
    for empty in [
        String::new(),
        HEADER.into(),
        format!("{HEADER}\nus-east-1,m5.large,1"),
    ] {
        assert_eq!(brief(&own(empty).unwrap_err())[0], "error empty-input");
    }
    assert_eq!(brief(&own(b"region\xff").unwrap_err()), ["error encoding"]);
}

#[test]
fn a_row_that_could_be_read_in_two_ways_is_refused() {
    for (rows, words) in [
        ("eu-central-1,g6.xlarge,0,85", "decimal comma"),
        ("eu-central-1,g6.xlarge,12,5,", "decimal comma"),
        (
            "eu-central-1,g6.xlarge,1.0,\"May\neu-west-2,g6.xlarge,1.1",
            "not closed",
        ),
        (
            "eu-central-1,m5.large,\"1\neu-west-2,g6.xlarge,1.1\neu-north-1,g6.xlarge,1\"",
            "not closed",
        ),
        ("eu-centrl-1,g6.xlarge,0.85", "did you mean `eu-central-1`"),
        ("eu-central-9,g6.xlarge,0.85", "not a known AWS region"),
    ] {
        let file = format!("{HEADER},asOf\nus-east-1,g5.xlarge,1\n{rows}\n");
        let findings = own(file).unwrap_err();
        assert_eq!(
            (findings.len(), findings[0].line),
            (1, Some(3)),
            "{findings}"
        );
        assert!(findings.to_string().contains(words), "{findings}");
    }
}

#[test]
fn a_result_says_how_many_rows_were_skipped() {
    let rows = "us-east-1,m5.large,1\nmx-central-1,g6.xlarge,2\nus-east-1,gb.xlarge,3";
    let prices = own(format!("{HEADER}\n{rows}")).unwrap();
    let composition = composed(&request(json!({}))).with_prices(&prices);
    let [warning] = &composition.warnings()[..] else {
        panic!("{}", composition.warnings());
    };
    assert!(warning.message.starts_with("skipped 2 rows") && warning.line == Some(2));
}
