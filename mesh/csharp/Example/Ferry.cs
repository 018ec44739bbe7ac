// A worker and a gateway in one program: a ferry sails past a player who stands on the quay.
// It needs a broker with JetStream, which NATS_URL names.
using System;
using System.Collections.Generic;
using System.Threading;
using Nearcast;

internal static class Ferry
{
    private const ulong FerryId = 1, Player = 1;

    // The game's own objects: here, only where each is.
    private static readonly Dictionary<ulong, Double3> Ships = new();

    private static int Main()
    {
        var options = new MeshOptions { UseEnvironment = true, Name = "ferry", Origin = (0, 0), Columns = 2, Rows = 1 };
        using var worker = new Worker(options);
        using var gateway = new Gateway(options);
        gateway.AddPlayer(Player);
        gateway.SetFocus(Player, Focus.At(512, 0, 50));

        bool hasPassed = false;
        for (int tick = 0; tick < 2000 && !hasPassed; tick++)
        {
            Simulate(worker);
            hasPassed = TellPlayers(gateway);
            Console.Error.Write(MeshLibrary.TakeLog());
            Thread.Sleep(20);
        }
        worker.Close(TimeSpan.FromSeconds(10));
        return hasPassed ? 0 : 1;
    }

    private static void Simulate(Worker worker)
    {
        WorkerEvents events = worker.Tick();
        foreach (LostEntity lost in events.Lost) Ships.Remove(lost.Id);
        foreach (GainedZone zone in events.ZonesGained)
        {
            if (!zone.IsNew || zone.Zone != 0) continue;
            Ships[FerryId] = new Double3(300, 0, 50);
            worker.AddEntity(FerryId, Ships[FerryId], state: new byte[] { 42 });
        }
        foreach (GainedEntity gained in events.Gained) Ships[gained.Entity.Id] = gained.Entity.Position;

        if (!Ships.TryGetValue(FerryId, out Double3 position)) return;
        Ships[FerryId] = new Double3((position.X + 8) % 1024, 0, position.Z);
        worker.SetPositions(stackalloc[] { FerryId }, stackalloc[] { Ships[FerryId] });
    }

    private static bool TellPlayers(Gateway gateway)
    {
        bool hasPassed = false;
        foreach (PlayerEvent news in gateway.Tick())
        {
            if (news.Kind == PlayerEventKind.Leave)
            {
                Console.WriteLine($"player {news.Player}: forget {news.Entity}");
                hasPassed = true;
                continue;
            }
            MeshEntity entity = gateway.EntityOf(news);
            Console.WriteLine($"player {news.Player}: {news.Kind} {entity.Id} at x = {entity.Position.X}, state {entity.State[0]}");
        }
        return hasPassed;
    }
}
