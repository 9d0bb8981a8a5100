//! AWS's on-demand Linux list prices in USD an hour, and where it offers each instance type.
//!
//! `.ci/refresh-prices` writes this file.

use super::listing::Listing;

pub(super) const PRICES_AS_OF: &str = "2026-09-17";
pub(super) const OFFERINGS_SOURCE: &str = "AWS's offerings of 2026-12-07";

#[rustfmt::skip]
pub(super) const LISTINGS: &[Listing] = &[
    Listing { region: "af-south-1", location: "Africa (Cape Town)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
    ] },
    Listing { region: "ap-east-1", location: "Asia Pacific (Hong Kong)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-northeast-1", location: "Asia Pacific (Tokyo)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-northeast-2", location: "Asia Pacific (Seoul)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-northeast-3", location: "Asia Pacific (Osaka)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-south-1", location: "Asia Pacific (Mumbai)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-south-2", location: "Asia Pacific (Hyderabad)", families: &[
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-southeast-1", location: "Asia Pacific (Singapore)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.736)), ("2xlarge", Some(1.052)), ("4xlarge", Some(1.685)),
            ("8xlarge", Some(3.045)), ("12xlarge", Some(5.474)), ("16xlarge", Some(6.089)),
            ("metal", Some(10.948)),
        ]),
    ] },
    Listing { region: "ap-southeast-2", location: "Asia Pacific (Sydney)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-southeast-3", location: "Asia Pacific (Jakarta)", families: &[
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ap-southeast-4", location: "Asia Pacific (Melbourne)", families: &[
    ] },
    Listing { region: "ap-southeast-5", location: "Asia Pacific (Malaysia)", families: &[
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ca-central-1", location: "Canada (Central)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "ca-west-1", location: "Canada West (Calgary)", families: &[
    ] },
    Listing { region: "eu-central-1", location: "EU (Frankfurt)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.658)), ("2xlarge", Some(0.94)), ("4xlarge", Some(1.505)),
            ("8xlarge", Some(2.72)), ("12xlarge", Some(4.89)), ("16xlarge", Some(5.44)),
            ("metal", Some(9.78)),
        ]),
        ("g5", &[
            ("xlarge", Some(1.258)), ("2xlarge", Some(1.5156)), ("4xlarge", Some(2.03081)),
            ("8xlarge", Some(3.06122)), ("12xlarge", Some(7.09282)), ("16xlarge", Some(5.12204)),
            ("24xlarge", Some(10.18405)), ("48xlarge", Some(20.3681)),
        ]),
        ("g6", &[
            ("xlarge", Some(1.0064)), ("2xlarge", Some(1.22249)), ("4xlarge", Some(1.65466)),
            ("8xlarge", Some(2.519)), ("12xlarge", Some(5.75429)), ("16xlarge", Some(4.24769)),
            ("24xlarge", Some(8.34732)), ("48xlarge", Some(16.69464)),
        ]),
        ("g6e", &[
            ("xlarge", Some(2.327)), ("2xlarge", Some(2.8035)), ("4xlarge", Some(3.75651)),
            ("8xlarge", Some(5.66252)), ("12xlarge", Some(13.12002)), ("16xlarge", Some(9.47454)),
            ("24xlarge", Some(18.83806)), ("48xlarge", Some(37.67612)),
        ]),
    ] },
    Listing { region: "eu-central-2", location: "EU (Zurich)", families: &[
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "eu-north-1", location: "EU (Stockholm)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.558)), ("2xlarge", Some(0.798)), ("4xlarge", Some(1.277)),
            ("8xlarge", Some(2.308)), ("12xlarge", Some(4.15)), ("16xlarge", Some(4.617)),
            ("metal", Some(8.3)),
        ]),
        ("g5", &[
            ("xlarge", Some(1.067)), ("2xlarge", Some(1.28549)), ("4xlarge", Some(1.72247)),
            ("8xlarge", Some(2.59644)), ("12xlarge", Some(6.01593)), ("16xlarge", Some(4.34437)),
            ("24xlarge", Some(8.63782)), ("48xlarge", Some(17.27564)),
        ]),
        ("g6", &[
            ("xlarge", Some(0.8536)), ("2xlarge", Some(1.03688)), ("4xlarge", Some(1.40343)),
            ("8xlarge", Some(2.13655)), ("12xlarge", Some(4.88062)), ("16xlarge", Some(3.60277)),
            ("24xlarge", Some(7.07996)), ("48xlarge", Some(14.15992)),
        ]),
        ("g6e", &[
            ("xlarge", Some(1.974)), ("2xlarge", Some(2.37822)), ("4xlarge", Some(3.18666)),
            ("8xlarge", Some(4.80353)), ("12xlarge", Some(11.12975)), ("16xlarge", Some(8.03728)),
            ("24xlarge", Some(15.98037)), ("48xlarge", Some(31.96075)),
        ]),
    ] },
    Listing { region: "eu-south-1", location: "EU (Milan)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
    ] },
    Listing { region: "eu-south-2", location: "EU (Spain)", families: &[
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "eu-west-1", location: "EU (Ireland)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.587)), ("2xlarge", Some(0.838)), ("4xlarge", Some(1.342)),
            ("8xlarge", Some(2.426)), ("12xlarge", Some(4.362)), ("16xlarge", Some(4.853)),
            ("metal", Some(8.724)),
        ]),
        ("g5", &[
            ("xlarge", Some(1.123)), ("2xlarge", Some(1.35296)), ("4xlarge", Some(1.81287)),
            ("8xlarge", Some(2.73271)), ("12xlarge", Some(6.33167)), ("16xlarge", Some(4.57237)),
            ("24xlarge", Some(9.09117)), ("48xlarge", Some(18.18233)),
        ]),
    ] },
    Listing { region: "eu-west-2", location: "EU (London)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.615)), ("2xlarge", Some(0.88)), ("4xlarge", Some(1.409)),
            ("8xlarge", Some(2.546)), ("12xlarge", Some(4.577)), ("16xlarge", Some(5.092)),
            ("metal", Some(9.154)),
        ]),
        ("g5", &[
            ("xlarge", Some(1.277)), ("2xlarge", Some(1.53849)), ("4xlarge", Some(2.06148)),
            ("8xlarge", Some(3.10745)), ("12xlarge", Some(7.19994)), ("16xlarge", Some(5.1994)),
            ("24xlarge", Some(10.33786)), ("48xlarge", Some(20.67572)),
        ]),
        ("g6", &[
            ("xlarge", Some(1.0216)), ("2xlarge", Some(1.24095)), ("4xlarge", Some(1.67965)),
            ("8xlarge", Some(2.55705)), ("12xlarge", Some(5.8412)), ("16xlarge", Some(4.31184)),
            ("24xlarge", Some(8.47339)), ("48xlarge", Some(16.94678)),
        ]),
    ] },
    Listing { region: "eu-west-3", location: "EU (Paris)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "il-central-1", location: "Israel (Tel Aviv)", families: &[
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "me-central-1", location: "Middle East (UAE)", families: &[
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "me-south-1", location: "Middle East (Bahrain)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
    ] },
    Listing { region: "sa-east-1", location: "South America (Sao Paulo)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "us-east-1", location: "US East (N. Virginia)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.526)), ("2xlarge", Some(0.752)), ("4xlarge", Some(1.204)),
            ("8xlarge", Some(2.176)), ("12xlarge", Some(3.912)), ("16xlarge", Some(4.352)),
            ("metal", Some(7.824)),
        ]),
        ("g5", &[
            ("xlarge", Some(1.006)), ("2xlarge", Some(1.212)), ("4xlarge", Some(1.624)),
            ("8xlarge", Some(2.448)), ("12xlarge", Some(5.672)), ("16xlarge", Some(4.096)),
            ("24xlarge", Some(8.144)), ("48xlarge", Some(16.288)),
        ]),
        ("g6", &[
            ("xlarge", Some(0.8048)), ("2xlarge", Some(0.9776)), ("4xlarge", Some(1.3232)),
            ("8xlarge", Some(2.0144)), ("12xlarge", Some(4.6016)), ("16xlarge", Some(3.3968)),
            ("24xlarge", Some(6.6752)), ("48xlarge", Some(13.3504)),
        ]),
        ("g6e", &[
            ("xlarge", Some(1.861)), ("2xlarge", Some(2.24208)), ("4xlarge", Some(3.00424)),
            ("8xlarge", Some(4.52856)), ("12xlarge", Some(10.49264)), ("16xlarge", Some(7.57719)),
            ("24xlarge", Some(15.06559)), ("48xlarge", Some(30.13118)),
        ]),
    ] },
    Listing { region: "us-east-2", location: "US East (Ohio)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
        ("g5", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
        ("g6e", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("24xlarge", None), ("48xlarge", None),
        ]),
    ] },
    Listing { region: "us-west-1", location: "US West (N. California)", families: &[
        ("g4dn", &[
            ("xlarge", None), ("2xlarge", None), ("4xlarge", None), ("8xlarge", None),
            ("12xlarge", None), ("16xlarge", None), ("metal", None),
        ]),
    ] },
    Listing { region: "us-west-2", location: "US West (Oregon)", families: &[
        ("g4dn", &[
            ("xlarge", Some(0.526)), ("2xlarge", Some(0.752)), ("4xlarge", Some(1.204)),
            ("8xlarge", Some(2.176)), ("12xlarge", Some(3.912)), ("16xlarge", Some(4.352)),
            ("metal", Some(7.824)),
        ]),
        ("g5", &[
            ("xlarge", Some(1.006)), ("2xlarge", Some(1.212)), ("4xlarge", Some(1.624)),
            ("8xlarge", Some(2.448)), ("12xlarge", Some(5.672)), ("16xlarge", Some(4.096)),
            ("24xlarge", Some(8.144)), ("48xlarge", Some(16.288)),
        ]),
        ("g6", &[
            ("xlarge", Some(0.8048)), ("2xlarge", Some(0.9776)), ("4xlarge", Some(1.3232)),
            ("8xlarge", Some(2.0144)), ("12xlarge", Some(4.6016)), ("16xlarge", Some(3.3968)),
            ("24xlarge", Some(6.6752)), ("48xlarge", Some(13.3504)),
        ]),
        ("g6e", &[
            ("xlarge", Some(1.861)), ("2xlarge", Some(2.24208)), ("4xlarge", Some(3.00424)),
            ("8xlarge", Some(4.52856)), ("12xlarge", Some(10.49264)), ("16xlarge", Some(7.57719)),
            ("24xlarge", Some(15.06559)), ("48xlarge", Some(30.13118)),
        ]),
    ] },
];
