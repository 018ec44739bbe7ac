using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using UnityStandIns;
using static Nearcast.Tests.ToyFramework;

namespace Nearcast.Tests
{
    /// <summary>The parts of the adapters' shared layer that Mirror does not reach: carriers, and a game that calls back.</summary>
    public sealed class NetworkInterestTests
    {
        private ToyFramework server;

        [SetUp]
        public void Start()
        {
            UnityHost.EnterPlayMode();
            server = new ToyFramework();
        }

        [TearDown]
        public void Stop()
        {
            server.Dispose();
            UnityHost.ExitPlayMode();
            Assert.IsEmpty(UnityHost.Output);
        }

        [TestCase(1)]
        [TestCase(2)]
        [TestCase(3)]
        public void RidersComeAndGoWithTheirCarriers(int seed)
        {
            var random = new Random(seed);
            Client[] clients = { server.Join(), server.Join() };
            List<Thing> things = clients.Select(client => client.Player).ToList();
            for (int step = 0; step < 2000; step++)
            {
                Thing thing = things[random.Next(things.Count)], other = things[random.Next(things.Count)];
                switch (random.Next(7))
                {
                    case 0 when things.Count < 14:
                        things.Add(thing = new Thing(random.Next(400)) { Wanted = new ObjectRules { Carrier = random.Next(2) == 0 ? other : null } });
                        break;
                    case 1 when thing.Wanted.Owner == null:
                        things.Remove(thing);
                        foreach (Thing rider in things.Where(rider => rider.Wanted.Carrier == thing)) rider.Wanted.Carrier = null;
                        foreach (Client client in clients) client.Has.Remove(thing);
                        server.Forget(thing);
                        thing = things[0];
                        break;
                    case 2 when !Chain(other).Contains(thing): thing.Wanted.Carrier = other; break;
                    case 3: thing.Wanted.Carrier = null; break;
                    case 4: thing.Wanted.IsHidden = random.Next(3) == 0; break;
                    default: thing.X = random.Next(400); break;
                }
                if (random.Next(2) == 0) server.Track(thing);
                else
                {
                    server.Refresh(thing);
                    foreach (Client client in clients) Assert.AreEqual(ShouldSee(client, thing), client.Has.Contains(thing), $"at once, step {step}");
                }
                if (random.Next(3) > 0) continue;
                server.Tick();
                foreach (Client client in clients) CollectionAssert.AreEquivalent(things.Where(each => ShouldSee(client, each)), client.Has, $"step {step}");
            }
        }

        [Test]
        public void WhatTheGameHidesDuringATickIsNotShownLaterInIt()
        {
            Client client = server.Join();
            Thing first = new(900), second = new(900);
            server.Refresh(first);
            server.Refresh(second);
            server.Tick();
            server.Shown = (_, thing) =>
            {
                Assert.AreSame(first, thing);
                second.Wanted.IsHidden = true;
                server.Refresh(second);
            };
            first.X = second.X = 5;
            server.Tick();
            CollectionAssert.AreEquivalent(new[] { client.Player, first }, client.Has);
        }

        [Test]
        public void TheGameMayStopTheServerFromAShow()
        {
            Client[] clients = { server.Join(), server.Join() };
            var thing = new Thing(900);
            server.Refresh(thing);
            server.Shown = (_, _) => server.Dispose();
            thing.X = 0;
            server.Tick();
            Assert.AreEqual(1, clients.Count(client => client.Has.Contains(thing)));
        }

        [Test]
        public void AnOwnedRiderDoesNotRevealAHiddenCarrierInAnotherMatch()
        {
            Client client = server.Join();
            var ship = new Thing(0) { Wanted = new ObjectRules { IsHidden = true, Match = Guid.NewGuid() } };
            server.Refresh(ship);
            server.Refresh(new Thing(0) { Wanted = new ObjectRules { Owner = client, Carrier = ship } });
            server.Tick();
            CollectionAssert.AreEqual(new[] { client.Player }, client.Has);
        }

        [TestCase(float.NaN)]
        [TestCase(1e9f)]
        public void WhatIsOutsideTheWorldIsNearNobody(float x)
        {
            Client client = server.Join(), lost = server.Join();
            server.Tick();
            lost.Player.X = x;
            server.Tick();
            server.Tick();
            Assert.AreEqual((1, 1, 1), (client.Has.Count, lost.Has.Count, UnityHost.Output.Count));
            UnityHost.Output.Clear();
            lost.Player.X = 0;
            server.Tick();
            Assert.AreEqual((2, 2), (client.Has.Count, lost.Has.Count));
        }

        [Test]
        public void AnAnswerGivenBetweenTicksIsTakenBack()
        {
            Client client = server.Join();
            var thing = new Thing(900);
            server.Track(thing);
            server.Tick();
            thing.X = 5;
            Assert.IsTrue(server.Sees(client, thing) && client.Has.Add(thing));
            thing.X = 900;
            server.Tick();
            CollectionAssert.DoesNotContain(client.Has, thing);
        }

        private static IEnumerable<Thing> Chain(Thing thing)
        {
            for (; thing != null; thing = (Thing)thing.Wanted.Carrier) yield return thing;
        }

        private static bool ShouldSee(Client client, Thing thing)
        {
            Thing[] own = Chain(client.Player).ToArray();
            return Chain(thing).All(each => own.Contains(each) || !each.Wanted.IsHidden) && Math.Abs(Chain(thing).Last().X - own.Last().X) <= 120;
        }
    }
}
