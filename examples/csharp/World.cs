// A server's whole frame. A wolf runs up to a player, is hurt and flees, and one packet is lost on the way.
using System;
using System.Collections.Generic;
using Nearcast;

const ulong Alice = 1;
const ulong Hero = 10, Wolf = 11;
const long LostTick = 3;
string story = "";
var acks = new Queue<UpdateAck>();

using var world = new World(new WorldOptions { Radius = 100 });
WorldUpdates<Fields> updates = world.EnableUpdates(new UpdateOptions<Fields>
{
    MovedFields = Fields.Position,
    HeaderBytes = 4,
    FieldBytes = { [Fields.Position] = 12, [Fields.Health] = 2 },
});
world.AddEntity(Hero, 0, 0, 0);
world.AddEntity(Wolf, 500, 0, 0);
world.AddObserver(Alice);
world.SetFocus(Alice, Focus.Following(Hero));
updates.SetLink(Alice, bytesPerTick: 1200, ackTicks: 6);

ulong[] ids = { Hero, Wolf };
var positions = new Float3[2];
foreach (float x in new[] { 500, 80, 5, 110, 300 })
{
    updates.Acknowledge(ReceivedAcks());                        // which packets arrived
    positions[1].X = x;                                         // your game moves things,
    if (x < 10) updates.Touch(Wolf, Fields.Health);             // and changes them
    BatchReport report = world.SetPositions(ids, positions);    // one call for all of them
    if (report.Skipped > 0) Console.Error.WriteLine(NearcastLibrary.LastError);
    foreach (ObserverChange change in world.Tick())
    {
        foreach (ulong entity in change.Leaves) Send(change.Observer, "despawn", entity);
        foreach (ulong entity in change.Enters) Send(change.Observer, "spawn", entity);
    }
    foreach (ObserverUpdates<Fields> packet in updates.Read())  // at most 1,200 bytes each
        SendUnreliably(packet.Observer, packet.Tick, packet.Updates);
}

Console.Write(story);
Console.WriteLine(world.ExplainText(Alice, Wolf));
// Health changed once, and is sent twice, since its first packet was lost.
return story == "1: spawn 10\n1: spawn 11\n1: update Position, Health of 11\n1: update Position, Health of 11\n1: despawn 11\n" ? 0 : 1;

void Send(ulong client, string message, ulong entity) => story += $"{client}: {message} {entity}\n";

void SendUnreliably(ulong client, long tick, ArraySegment<EntityUpdate<Fields>> packet)
{
    foreach (EntityUpdate<Fields> update in packet) Send(client, $"update {update.Fields} of", update.Entity);
    acks.Enqueue(new UpdateAck(client, tick, isLost: tick == LostTick));
}

UpdateAck[] ReceivedAcks()
{
    UpdateAck[] received = acks.ToArray();
    acks.Clear();
    return received;
}

[Flags]
internal enum Fields { Position = 1, Health = 2 }
