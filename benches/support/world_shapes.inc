/*
 * The World workloads, one a line, which the C, Rust and C# generators all read: name, entities,
 * observers, half-width in metres, clusters, ships, one mover in how many, respawns a tick, whether
 * some entities have other radii and layers, variant, and the checksums of the enters and leaves.
 */

/* Nebula gives these checksums too. */
{"tiny", 1000, 20, 600, 2, 4, 1, 2, 1, PLAIN, {2232, 0x9581de170d902d29, 736, 0xe8a7d0e528787f4c}},
{"town", 10000, 200, 500, 0, 0, 1, 10, 1, PLAIN, {108912, 0x6d03ed149eaa5428, 23188, 0xbd5e38c06858634a}},
{"mmo", 100000, 2000, 4000, 16, 200, 1, 100, 1, PLAIN, {1233565, 0xe50f1c02be12680a, 320376, 0x3941ea34882ecade}},
{"crowd", 2000, 2000, 40, 0, 0, 1, 2, 0, PLAIN, {4396000, 0x984538c974be9620, 396000, 0x0ad2bb2c565c2339}},
{"idle", 100000, 2000, 4000, 16, 200, 100, 1, 1, PLAIN, {797642, 0xe3b0bb240f8f0351, 3691, 0x6257154c15734a21}},
{"huge", 1000000, 10000, 16000, 256, 1000, 1, 1000, 1, PLAIN, {4382809, 0x5dc33fb8c570645e, 1150277, 0xa9429c4bd50aea5a}},

/* The rest are also those of `benches/peers`, which shares no code with Nearcast. */
{"mmo-3d", 100000, 2000, 4000, 16, 200, 1, 100, 1, IN_3D, {1143084, 0x00877e0e6174a711, 299499, 0xeda445d5ea4fce1e}},
{"mmo-scopes", 100000, 2000, 4000, 16, 200, 1, 100, 1, MANY_SCOPES, {710107, 0x0235b029510d3225, 187831, 0x9542128a841864b7}},
{"mmo-foci-budget", 100000, 2000, 4000, 16, 200, 1, 100, 1, TWO_FOCI_AND_BUDGET, {2139281, 0xaf73f9e195174093, 371347, 0xe9efc317483dad34}},
{"mmo-wide", 100000, 2000, 4000, 16, 200, 1, 100, 1, WIDE_RADII, {2020044, 0x7dd409ba9144d773, 417439, 0x59c3c1cbaa9639da}},
{"mmo-teleports", 100000, 2000, 4000, 16, 200, 1, 100, 1, TELEPORTS, {2793164, 0x22aa9dc9730d42a9, 1762370, 0xb5ae3792c409d81b}},
{"mmo-layers", 100000, 2000, 4000, 16, 200, 1, 100, 1, LAYER_CHANGES, {1320687, 0xdfc3c3ea43c8bc71, 699578, 0x5e297bbc455ff1b6}},
{"mmo-shuffled", 100000, 2000, 4000, 16, 200, 1, 100, 1, SHUFFLED, {1233565, 0xe50f1c02be12680a, 320376, 0x3941ea34882ecade}},
{"crowd-corner", 2000, 2000, 40, 0, 0, 1, 2, 0, ON_A_CORNER, {4396000, 0x984538c974be9620, 396000, 0x0ad2bb2c565c2339}},

/* A tenth and ten times the counts, and the area. A count that would not be whole is rounded up. */
{"town-tenth", 1000, 20, 158, 0, 0, 1, 1, 1, PLAIN, {7380, 0xdc49280159858b1c, 1473, 0xd9b549b37878e803}},
{"town-x10", 100000, 2000, 1581, 0, 0, 1, 100, 1, PLAIN, {1182942, 0xc6189830f16d2651, 272682, 0x381e2e13da52a300}},
{"mmo-tenth", 10000, 200, 1265, 2, 20, 1, 10, 1, PLAIN, {118051, 0xfece89dbcba065dd, 31505, 0x7be56d189a51f4d0}},
{"mmo-x10", 1000000, 20000, 12649, 160, 2000, 1, 1000, 1, PLAIN, {13852733, 0xb22f1d859dd3ea73, 3664186, 0x93daf8174d8c3ee7}},
{"idle-tenth", 10000, 200, 1265, 2, 20, 100, 1, 1, PLAIN, {75442, 0x73a3387c8510ce6c, 1546, 0x4abc1120e6893d79}},
{"idle-x10", 1000000, 20000, 12649, 160, 2000, 100, 10, 1, PLAIN, {8935365, 0xfed9d6af0aa77c1f, 34114, 0xdc2788d2a3923754}},
