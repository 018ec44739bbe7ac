// Puts ObjectSpawnerScheduler in the place of the managed sweep, under the same program and spawners.
using System;
using Nearcast;

internal sealed class Sweep
{
    public const int NotActive = ObjectSpawnerScheduler.NotActive;
    public const string SubjectOnDotnet = "nearcast", SubjectOnMono = "nearcast-mono";

    public Sweep() => ObjectSpawnerScheduler.Clear();

#pragma warning disable CA1822 // The program calls these on an instance.
    public void Refresh(Spawner spawner) => ObjectSpawnerScheduler.Refresh(spawner);

    public void Tick(DateTime now, float seconds) => ObjectSpawnerScheduler.Tick(now, seconds);
#pragma warning restore CA1822
}

internal sealed partial class Spawner : IObjectSpawner
{
}
