// A wolf runs up to a player, and away again.
using System;
using Nearcast;

const ulong Alice = 1, Hero = 10, Wolf = 11;

using var world = new World(new WorldOptions { Radius = 100 });
world.AddEntity(Hero, 0, 0, 0);
world.AddEntity(Wolf, 500, 0, 0);
world.AddObserver(Alice);
world.SetFocus(Alice, Focus.Following(Hero));

ulong[] ids = { Hero, Wolf };
var positions = new Float3[2];
foreach (float x in new[] { 500, 80, 110, 300 })
{
    Console.WriteLine($"The wolf is at {x}.");
    positions[1].X = x;
    BatchReport report = world.SetPositions(ids, positions);
    if (report.Skipped > 0) Console.Error.WriteLine(NearcastLibrary.LastError);
    foreach (ObserverChange change in world.Tick())
    {
        foreach (ulong entity in change.Leaves) Console.WriteLine($"  Tell client {change.Observer} to despawn {entity}.");
        foreach (ulong entity in change.Enters) Console.WriteLine($"  Tell client {change.Observer} to spawn {entity}.");
    }
}
Console.WriteLine(world.ExplainText(Alice, Wolf));
