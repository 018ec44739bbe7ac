using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using static Nearcast.Tests.Refusals;

namespace Nearcast.Tests
{
    [Flags]
    internal enum Fields { None = 0, Position = 1, Health = 2, Ammo = 4, Last = 1 << 31 }

    [Flags]
    internal enum NarrowFields : sbyte { First = 1, Last = sbyte.MinValue }

    [Flags]
    internal enum ShortFields : ushort { First = 1, Last = 1 << 15 }

    [Flags]
    internal enum WideFields : long { First = 1, Last = 1L << 31, TooHigh = 1L << 32 }

    public sealed class UpdateTests
    {
        private const ulong Alice = 1, Bob = 2, Hero = 10, Wolf = 11;

        private World world;

        [SetUp]
        public void HoldTwoEntities()
        {
            world = new World();
            foreach (ulong observer in new[] { Alice, Bob })
            {
                world.AddObserver(observer);
                world.SetFocus(observer, Focus.At(0, 0, 0));
            }
            world.AddEntity(Hero, 0, 0, 0, new EntityOptions { Owner = Alice });
            world.AddEntity(Wolf, 50, 0, 0);
            world.Tick();
        }

        [TearDown]
        public void FreeTheWorld() => world.Dispose();

        [Test]
        public void DefaultOptionsAreTheDocumentedOnes()
        {
            var options = new UpdateOptions<Fields>();
            Assert.AreEqual((Fields.Position, Fields.None, 1, 0), (options.MovedFields, options.OwnerFields, options.HeaderBytes, options.FieldBytes.Count));
            LinkStats link = world.EnableUpdates(options).GetLinkStats(Alice);
            Assert.AreEqual((World.UnlimitedBytes, 0), (link.BytesPerTick, link.AckTicks));
        }

        [Test]
        public void OnlyTheOwnerIsToldOfOwnerFields()
        {
            WorldUpdates<Fields> updates = world.EnableUpdates(new UpdateOptions<Fields> { OwnerFields = Fields.Ammo });
            updates.Touch(Hero, Fields.Health | Fields.Ammo);
            Assert.AreEqual("1@2: 10=Health, Ammo | 2@2: 10=Health", Frame(updates));
            EntityUpdate<Fields> bobs = updates.Read()[1].Updates.Single();
            Assert.AreEqual((true, false, 2L), (bobs.Has(Fields.Health | Fields.Ammo), bobs.Has(Fields.Ammo), world.Stats.Updates));
        }

        [Test]
        public void AByteEnumKeepsItsTopBit() => AssertRoundTrip(world.EnableUpdates<NarrowFields>(), NarrowFields.First, NarrowFields.Last);

        [Test]
        public void AShortEnumKeepsItsTopBit() => AssertRoundTrip(world.EnableUpdates<ShortFields>(), ShortFields.First, ShortFields.Last);

        [Test]
        public void AnIntEnumKeepsItsTopBit() => AssertRoundTrip(world.EnableUpdates<Fields>(), Fields.Position, Fields.Last);

        [Test]
        public void ALongEnumHas32Fields()
        {
            WorldUpdates<WideFields> updates = world.EnableUpdates<WideFields>();
            AssertRoundTrip(updates, WideFields.First, WideFields.Last);
            Refused<ArgumentOutOfRangeException>("32 fields", () => updates.Touch(Hero, WideFields.TooHigh));
            Refused<ArgumentOutOfRangeException>("row 1", () => updates.Touch(new[] { Hero, Wolf }, new[] { WideFields.First, WideFields.TooHigh }));
            Assert.AreEqual("", Frame(updates));
        }

        [Test]
        public void ALinkSaysWhatWaitsAndWhy()
        {
            WorldUpdates<Fields> updates = world.EnableUpdates(new UpdateOptions<Fields> { HeaderBytes = 4, FieldBytes = { [Fields.Last] = 6 } });
            updates.SetLink(Alice, 15, 2);
            updates.SetLink(Bob, 0, 0);
            updates.SetWeight(Wolf, 3);
            updates.Touch(new[] { Hero, Wolf }, new[] { Fields.Last, Fields.Last });
            Assert.AreEqual("1@2: 10=Last", Frame(updates));
            UpdateExplanation<Fields> wolf = updates.Explain(Alice, Wolf);
            Assert.AreEqual((UpdateWait.Bytes, Fields.Last, 1L, 1), (wolf.Wait, wolf.PendingFields, wolf.LastSent, wolf.Period));
            Assert.AreEqual((UpdateWait.UpToDate, UpdateWait.Paused), (updates.Explain(Alice, Hero).Wait, updates.Explain(Bob, Hero).Wait));
            StringAssert.Contains("bytes", updates.ExplainText(Alice, Wolf));
            LinkStats link = updates.GetLinkStats(Alice);
            Assert.AreEqual((15u, 2, 1, 10L, 1, 1L, 1L), (link.BytesPerTick, link.AckTicks, link.Updates, link.BytesUsed, link.PairsWaiting, link.OldestWait, link.ListsUnanswered));
            Assert.IsTrue(world.TryGetEntity(Wolf, out EntityInfo info));
            Assert.AreEqual(3, info.Weight);
        }

        [Test]
        public void ALostOrUnansweredListIsSentAgain()
        {
            WorldUpdates<Fields> updates = world.EnableUpdates<Fields>();
            updates.SetLink(Alice, World.UnlimitedBytes, 2);
            updates.Touch(Wolf, Fields.Health);
            Assert.AreEqual("1@2: 11=Health | 2@2: 11=Health", Frame(updates));
            Assert.IsTrue(updates.Acknowledge(Alice, 2, isLost: true));
            Assert.AreEqual(("1@3: 11=Health", "", "1@5: 11=Health"), (Frame(updates), Frame(updates), Frame(updates)));
            Assert.IsTrue(updates.Acknowledge(Alice, 5));
            Assert.AreEqual(("", ""), (Frame(updates), Frame(updates)));
            Assert.AreEqual((1L, 1L), (updates.GetLinkStats(Alice).ListsLost, updates.GetLinkStats(Alice).ListsTimedOut));
        }

        [Test]
        public void AClientsLiesThrowNothing()
        {
            WorldUpdates<Fields> updates = world.EnableUpdates<Fields>();
            foreach (long tick in new[] { long.MinValue, -1, 0, 2, long.MaxValue }) Assert.IsFalse(updates.Acknowledge(Alice, tick, isLost: true));
            BatchReport report = updates.Acknowledge(new[] { new UpdateAck(Alice, 1), new UpdateAck(99, 1), default });
            Assert.AreEqual((2, 1, NearcastStatus.UnknownId), (report.Skipped, report.FirstRow, report.FirstStatus));
            Assert.AreEqual("", Frame(updates));
        }

        [Test]
        public void BadOptionsAreNamedAndEnableNothing()
        {
            Refused<ArgumentException>("enum or a uint", () => world.EnableUpdates<float>());
            Refused<ArgumentException>("HeaderBytes", () => world.EnableUpdates(new UpdateOptions<uint> { HeaderBytes = 65536 }));
            Refused<ArgumentOutOfRangeException>("HeaderBytes", () => world.EnableUpdates(new UpdateOptions<uint> { HeaderBytes = -1 }));
            Refused<ArgumentException>("FieldBytes", () => world.EnableUpdates(new UpdateOptions<uint> { FieldBytes = { [4] = 65536 } }));
            Refused<ArgumentOutOfRangeException>("FieldBytes", () => world.EnableUpdates(new UpdateOptions<uint> { FieldBytes = { [4] = -1 } }));
            Refused<ArgumentException>("exactly one field", () => world.EnableUpdates(new UpdateOptions<uint> { FieldBytes = { [3] = 1 } }));
            Refused<ArgumentException>("exactly one field", () => world.EnableUpdates(new UpdateOptions<uint> { FieldBytes = { [0] = 1 } }));
            world.EnableUpdates<uint>();
            Refused<ArgumentException>("already", () => world.EnableUpdates<uint>());
        }

        [Test]
        public void BadCallsAreNamedAndChangeNothing()
        {
            WorldUpdates<Fields> updates = world.EnableUpdates<Fields>();
            Refused<ArgumentException>("`weight`", () => updates.SetWeight(Wolf, 0));
            Refused<ArgumentOutOfRangeException>("weight", () => updates.SetWeight(Wolf, -1));
            Refused<ArgumentException>("`ackTicks`", () => updates.SetLink(Alice, 0, World.MaxAckTicks + 1));
            Refused<ArgumentException>("fields", () => updates.Touch(new[] { Hero, Wolf }, new[] { Fields.Ammo }));
            Refused<KeyNotFoundException>("99", () => updates.Touch(99, Fields.Ammo));
            Refused<KeyNotFoundException>("99", () => updates.Explain(Alice, 99));
            Refused<KeyNotFoundException>("99", () => updates.GetLinkStats(99));
            Assert.AreEqual(0, updates.Touch(ReadOnlySpan<ulong>.Empty, ReadOnlySpan<Fields>.Empty).Skipped);
            Assert.AreEqual(1, updates.Touch(new ulong[] { 99, Wolf }, new[] { Fields.Ammo, Fields.Health }).Skipped);
            Assert.AreEqual("1@2: 11=Health | 2@2: 11=Health", Frame(updates));
        }

        [Test]
        public void ABusyOrDisposedWorldRefuses()
        {
            WorldUpdates<Fields> updates = world.EnableUpdates<Fields>();
            world.BeginTick(2);
            Assert.AreEqual(NearcastStatus.Busy, NearcastLibrary.StatusOf(Assert.Throws<InvalidOperationException>(() => updates.Read())));
            world.Dispose();
            Assert.Throws<ObjectDisposedException>(() => updates.Read());
            Assert.Throws<ObjectDisposedException>(() => updates.Touch(Wolf, Fields.Health));
        }

        private void AssertRoundTrip<TFields>(WorldUpdates<TFields> updates, TFields first, TFields last) where TFields : unmanaged
        {
            updates.Touch(new[] { Wolf, Hero, Wolf }, new[] { last, first, last });
            Assert.AreEqual($"1@2: 10={first} 11={last} | 2@2: 10={first} 11={last}", Frame(updates));
            updates.Touch(Hero, last);
            Assert.AreEqual($"1@3: 10={last} | 2@3: 10={last}", Frame(updates));
        }

        private string Frame<TFields>(WorldUpdates<TFields> updates) where TFields : unmanaged
        {
            world.Tick();
            var lists = new List<string>();
            foreach (ObserverUpdates<TFields> list in updates.Read())
            {
                var sent = new List<string>();
                foreach (EntityUpdate<TFields> update in list.Updates) sent.Add($"{update.Entity}={update.Fields}");
                sent.Sort(StringComparer.Ordinal);
                lists.Add($"{list.Observer}@{list.Tick}: {string.Join(" ", sent)}");
            }
            return string.Join(" | ", lists);
        }
    }
}
