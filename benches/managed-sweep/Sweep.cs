// The peer of the spawn benchmark: FishMMO's rules for its scheduler, in plain C#.
using System;
using System.Collections.Generic;

internal sealed class Sweep
{
    public const int NotActive = -1;
    public const string SubjectOnDotnet = "dotnet-sweep", SubjectOnMono = "mono-sweep";
    private const int FramesPerSweep = 60;

    private readonly List<Spawner> members = new();
    private int cursor;

    public void Refresh(Spawner spawner)
    {
        if (spawner.HasRespawnWork() == (spawner.SchedulerIndex != NotActive)) return;
        if (spawner.HasRespawnWork())
        {
            spawner.SchedulerIndex = members.Count;
            members.Add(spawner);
            return;
        }
        Spawner last = members[^1];
        members[spawner.SchedulerIndex] = last;
        last.SchedulerIndex = spawner.SchedulerIndex;
        members.RemoveAt(members.Count - 1);
        spawner.SchedulerIndex = NotActive;
    }

    public void Tick(DateTime now, float seconds)
    {
        for (int left = (members.Count + FramesPerSweep - 1) / FramesPerSweep; left > 0 && members.Count > 0; left--)
        {
            if (cursor >= members.Count) cursor = 0;
            Spawner spawner = members[cursor];
            spawner.RunScheduledRespawn(now, seconds);
            if (spawner.SchedulerIndex != cursor) continue;
            if (spawner.HasRespawnWork()) cursor++;
            else Refresh(spawner);
        }
    }
}
