using System.Collections.Generic;
using System.Linq;
using FishNet.Connection;
using FishNet.Object;
using FishNet.Observing;
using NUnit.Framework;
using UnityEngine;
using UnityStandIns;

namespace Nearcast.Tests
{
    /// <summary>A seeded random game. After each tick, asking FishNet's conditions about every pair must change nothing.</summary>
    public sealed class FishNetModelTests : FishNetFixture
    {
        private static readonly float[] Distances = { 5, 60, 100, 250 };

        private System.Random random;

        [TestCase(1)]
        [TestCase(2)]
        [TestCase(3)]
        public void NoPairThatNeedsAskingIsLeftOut(int seed)
        {
            random = new System.Random(seed);
            int shown = 0, hidden = 0;
            for (int tick = 0; tick < 150; tick++)
            {
                for (int i = 0; i < 4; i++) Act();
                var before = Pairs().Where(pair => pair.Item.Observers.Contains(pair.Client)).ToHashSet();
                UnityHost.RunFrame(0.11);
                foreach ((NetworkObject item, NetworkConnection client) in Pairs())
                {
                    bool isShown = item.Observers.Contains(client);
                    Assert.AreEqual(ShouldSee(item, client, before.Contains((item, client))), isShown, $"tick {tick}, object {item.ObjectId}, client {client.ClientId}");
                    if (isShown) shown++;
                    else hidden++;
                }
            }
            Assert.That(new[] { shown, hidden }, Has.All.GreaterThan(1000));
        }

        private IEnumerable<(NetworkObject Item, NetworkConnection Client)> Pairs() =>
            Server.Objects.Spawned.Values.SelectMany(item => Server.Clients.Values.Select(client => (item, client)));

        private bool ShouldSee(NetworkObject item, NetworkConnection client, bool wasShown)
        {
            if (item.Owner == client) return true;
            if (item.Parent != null && !item.Parent.Observers.Contains(client)) return false;
            if (Matches.TryGetValue(item, out int match) && match != Matches.GetValueOrDefault(client)) return false;
            float limit = ConditionOf(item).MaximumDistance * (wasShown ? 1.1f : 1);
            Vector3 place = item.transform.position;
            return client.Objects.Select(owned => owned.transform.position)
                .Any(from => (from.x - place.x) * (from.x - place.x) + (from.y - place.y) * (from.y - place.y) <= limit * limit);
        }

        private void Act()
        {
            NetworkObject[] items = Server.Objects.Spawned.Values.ToArray();
            NetworkObject item = items.Length > 0 ? items[random.Next(items.Length)] : null;
            int id = random.Next(5);
            if (!Server.Clients.TryGetValue(id, out NetworkConnection client))
            {
                Spawn(New(), Server.Connect(id));
                return;
            }
            switch (item == null ? 0 : random.Next(11))
            {
                case 0 when items.Length < 40:
                    Spawn(New(), random.Next(4) == 0 ? client : null);
                    break;
                case 1 when items.Length < 40:
                    NetworkObject parent = New();
                    New().NestIn(parent);
                    Spawn(parent);
                    break;
                case 2:
                    Move(item, random.Next(300));
                    break;
                case 3:
                    SetMatch(client, random.Next(2));
                    break;
                case 4:
                    Matches[item] = random.Next(2);
                    Server.Objects.RebuildObservers(item);
                    break;
                case 5 when item.Parent == null:
                    item.GiveOwnership(random.Next(2) == 0 ? client : null);
                    break;
                case 6 when item.Parent == null && random.Next(2) == 0:
                    Server.Despawn(item);
                    break;
                case 7 when random.Next(10) == 0:
                    Matches.Remove(client);
                    Server.Disconnect(client);
                    break;
                case 8:
                    ConditionOf(item).MaximumDistance = Distances[random.Next(Distances.Length)];
                    break;
                default:
                    foreach (NetworkObject walker in items) walker.transform.position = new Vector3(walker.transform.position.x + random.Next(-4, 5), random.Next(9), 0);
                    break;
            }
        }

        private NetworkObject New()
        {
            NetworkObject item = Make("item", random.Next(300), new ObserverCondition[] { Match(), Distance(Distances[random.Next(Distances.Length)]) });
            if (random.Next(2) == 0) item.gameObject.AddComponent<NearcastFishNetTransform>();
            return item;
        }
    }
}
