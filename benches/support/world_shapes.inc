/*
 * The World workloads, one a line: name, entities,
 * observers, half-width in metres, clusters, ships, one mover in how many, respawns a tick, whether
 * some entities have other radii and layers, variant, and the checksums of the enters and leaves.
 */

/* All the checksums are also those of `benches/peers`, which shares no code with Nearcast. */
{"tiny", 1000, 20, 600, 2, 4, 1, 2, 1, PLAIN, {2232, 0x9581de170d902d29, 736, 0x508e16b1ff75ff50}},
{"town", 10000, 200, 500, 0, 0, 1, 10, 1, PLAIN, {108912, 0x6d03ed149eaa5428, 23687, 0x6d20e7fe81aeac93}},
{"mmo", 100000, 2000, 4000, 16, 200, 1, 100, 1, PLAIN, {1233565, 0xe50f1c02be12680a, 332810, 0x6a8dd983123132ea}},
{"crowd", 2000, 2000, 40, 0, 0, 1, 2, 0, PLAIN, {4396000, 0x984538c974be9620, 396000, 0x0ad2bb2c565c2339}},
{"idle", 100000, 2000, 4000, 16, 200, 100, 1, 1, PLAIN, {797642, 0xe3b0bb240f8f0351, 3691, 0x7230f6b46cf41599}},
{"huge", 1000000, 10000, 16000, 256, 1000, 1, 1000, 1, PLAIN, {4382819, 0xd3bdbf321999ab70, 1177025, 0x8d56b88d4b1656db}},
{"highway", 100000, 2000, 4000, 0, 0, 1, 100, 1, FAST, {312623, 0x8f323aad2e91d949, 148103, 0x24142bc55d8d6ba3}},
{"shooter", 3000, 100, 500, 0, 0, 1, 210, 1, BATCHED, {158784, 0x0aac2c6a115f9963, 145788, 0xe2480b305d118102}},

/* Variants. */
{"mmo-3d", 100000, 2000, 4000, 16, 200, 1, 100, 1, IN_3D, {1143084, 0x00877e0e6174a711, 311074, 0x05d3fed7f60c289f}},
{"mmo-scopes", 100000, 2000, 4000, 16, 200, 1, 100, 1, MANY_SCOPES, {710107, 0x0235b029510d3225, 187831, 0xf18810683af353e1}},
{"mmo-foci-budget", 100000, 2000, 4000, 16, 200, 1, 100, 1, TWO_FOCI_AND_BUDGET, {2139281, 0xaf73f9e195174093, 396164, 0xe89b924f27c4cbf4}},
{"mmo-wide", 100000, 2000, 4000, 16, 200, 1, 100, 1, WIDE_RADII, {2020044, 0x7dd409ba9144d773, 433721, 0x7465764e8642e0c0}},
{"mmo-teleports", 100000, 2000, 4000, 16, 200, 1, 100, 1, TELEPORTS, {2795259, 0x377d53cdfca2603b, 1935458, 0x4e375e4e001339e2}},
{"mmo-layers", 100000, 2000, 4000, 16, 200, 1, 100, 1, LAYER_CHANGES, {1320672, 0xe13b7a6d7261c4bb, 708858, 0x10ea3f06feafed85}},
{"mmo-shuffled", 100000, 2000, 4000, 16, 200, 1, 100, 1, SHUFFLED, {1233565, 0xe50f1c02be12680a, 332810, 0x6a8dd983123132ea}},
{"crowd-corner", 2000, 2000, 40, 0, 0, 1, 2, 0, ON_A_CORNER, {4396000, 0x984538c974be9620, 396000, 0x0ad2bb2c565c2339}},

/* A tenth and ten times the counts, and the area. A count that would not be whole is rounded up. */
{"town-tenth", 1000, 20, 158, 0, 0, 1, 1, 1, PLAIN, {7380, 0xdc49280159858b1c, 1473, 0xd15ecf0d37752fca}},
{"town-x10", 100000, 2000, 1581, 0, 0, 1, 100, 1, PLAIN, {1182942, 0xc6189830f16d2651, 280197, 0xe0e51ad927d8c9bc}},
{"mmo-tenth", 10000, 200, 1265, 2, 20, 1, 10, 1, PLAIN, {118051, 0xfece89dbcba065dd, 31717, 0x91005e6f4d6ad23d}},
{"mmo-x10", 1000000, 20000, 12649, 160, 2000, 1, 1000, 1, PLAIN, {13852733, 0xb22f1d859dd3ea73, 3750320, 0xab68b264e624f70f}},
{"idle-tenth", 10000, 200, 1265, 2, 20, 100, 1, 1, PLAIN, {75442, 0x73a3387c8510ce6c, 1546, 0xee185ef9a64f41d0}},
{"idle-x10", 1000000, 20000, 12649, 160, 2000, 100, 10, 1, PLAIN, {8935365, 0xfed9d6af0aa77c1f, 34836, 0xe7acf87e0c7b62e6}},
