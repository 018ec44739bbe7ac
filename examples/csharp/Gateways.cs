// A ship sails from one gateway's region into another's: first as Nebula's users publish it, then in one call.
using System;
using System.Collections.Generic;
using Nearcast;

const ulong Ship = 1, Cat = 2;
var sent = new List<string>();

var grid = new InterestGrid(64);
ulong harbour = grid.RegionOf(10, 0, 10), openSea = grid.RegionOf(500, 0, 10);

using var index = new InterestIndex<string>();
index.Add(Ship, harbour, "ship");
index.Add(Cat, harbour, "cat");
index.SetCarrier(Cat, Ship);

using var publisher = new RegionPublisher();
publisher.Subscribe(0, harbour);
publisher.Subscribe(1, openSea);

using var transition = new CarriedTransition();
transition.Capture(index, Ship, publisher);
index.Move(Ship, openSea);
transition.Resolve(index, publisher);
for (int i = 0; i < transition.Count; i++)
{
    RegionPublisher.RebucketBits(transition[i].Before, transition[i].After, 0, out ulong spawn, out _);
    Send("spawn", transition[i].Id, spawn);
}
for (int i = transition.Count - 1; i >= 0; i--)
{
    RegionPublisher.RebucketBits(transition[i].Before, transition[i].After, 0, out _, out ulong forget);
    Send("forget", transition[i].Id, forget);
}

ulong[] ids = { Ship }, regions = { harbour };
publisher.MoveAndPublish(index, ids, regions);
foreach (GatewayNotice notice in publisher.Spawns) Send("spawn", notice.Id, notice.Gateways);
foreach (GatewayNotice notice in publisher.Forgets) Send("forget", notice.Id, notice.Gateways);

string story = string.Join(", ", sent);
Console.WriteLine(story);
return story == "spawn 1>2, spawn 2>2, forget 2>1, forget 1>1, spawn 1>1, spawn 2>1, forget 2>2, forget 1>2" ? 0 : 1;

void Send(string message, ulong id, ulong gateways) => sent.Add($"{message} {id}>{gateways}");
