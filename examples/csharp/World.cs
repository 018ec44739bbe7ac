// A wolf runs up to a player and away again, and the player's client is told when to spawn and despawn it.
using System;
using Nearcast;

const ulong Alice = 1;
const ulong Hero = 10, Wolf = 11;
string story = "";

using var world = new World(new WorldOptions { Radius = 100 });
world.AddEntity(Hero, 0, 0, 0);
world.AddEntity(Wolf, 500, 0, 0);
world.AddObserver(Alice);
world.SetFocus(Alice, Focus.Following(Hero));

ulong[] ids = { Hero, Wolf };
var positions = new Float3[2];
foreach (float x in new[] { 500, 80, 110, 300 })
{
    positions[1].X = x;                                         // your game moves things
    BatchReport report = world.SetPositions(ids, positions);    // one call for all of them
    if (report.Skipped > 0) Console.Error.WriteLine(NearcastLibrary.LastError);
    foreach (ObserverChange change in world.Tick())
    {
        foreach (ulong entity in change.Leaves) Send(change.Observer, "despawn", entity);
        foreach (ulong entity in change.Enters) Send(change.Observer, "spawn", entity);
    }
}

Console.Write(story);
Console.WriteLine(world.ExplainText(Alice, Wolf));
return story == "1: spawn 10\n1: spawn 11\n1: despawn 11\n" ? 0 : 1;

void Send(ulong client, string message, ulong entity) => story += $"{client}: {message} {entity}\n";
