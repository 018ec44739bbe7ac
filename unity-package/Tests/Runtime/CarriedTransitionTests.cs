using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class CarriedTransitionTests : PublishingFixture
    {
        private readonly CarriedTransition transition = new();

        private string Masks => string.Join(" ", Enumerable.Range(0, transition.Count).Select(i => $"{transition[i].Before}>{transition[i].After}"));

        [Test]
        public void SlotsTellBothPlaces()
        {
            transition.Capture(Index, Ship, Publisher);
            Assert.AreEqual("1>0 1>0", Masks);
            Index.AddGlobal(Ship, "star");
            transition.Resolve(Index, Publisher);
            CarriedTransition.Slot cat = transition[1];
            Assert.AreEqual((Cat, InterestPlacement.Region, Harbour, InterestPlacement.Global, Harbour), (cat.Id, cat.From, cat.FromRegion, cat.To, cat.ToRegion));
            Assert.AreEqual("1>3 1>3", Masks);
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = transition[2]);
            transition.Clear();
            Assert.Throws<ArgumentOutOfRangeException>(() => _ = transition[0]);
        }

        [Test]
        public void EachFunctionIsCalledOnceForEachSlotThatNeedsIt()
        {
            var calls = new List<string>();
            Func<ulong, ulong> Recorder(string name, ulong mask) => id =>
            {
                calls.Add(name + id);
                return mask;
            };
            transition.Capture(Index, Ship, Publisher, Recorder("old wide ", 4), Recorder("reach ", 8));
            Index.AddWide(Cat, "cat");
            Index.SetCarrier(Cat, 0);
            transition.Resolve(Index, Publisher, Recorder("wide ", 16));
            CollectionAssert.AreEqual(new[] { "reach 1", "reach 2", "reach 1", "wide 2" }, calls);
            Assert.AreEqual("9>9 9>16", Masks);
        }

        [Test]
        public void NullArgumentsCallNoFunction()
        {
            static ulong Never(ulong id) => throw new InvalidOperationException();
            transition.Capture(Index, Ship, null, Never, Never);
            transition.Resolve(Index, null, Never);
            transition.Resolve<string>(null, Publisher, Never);
            Assert.AreEqual("0>0 0>0", Masks);
            transition.Capture<string>(null, Ship, Publisher, Never, Never);
            Assert.AreEqual(0, transition.Count);
        }

        [Test]
        public void AFunctionMayThrow()
        {
            bool fail = false;
            transition.Capture(Index, Ship, Publisher, null, id => fail && id == Cat ? throw new FormatException() : 4UL);
            Index.Move(Ship, Sea);
            fail = true;
            Assert.Throws<FormatException>(() => transition.Resolve(Index, Publisher));
            fail = false;
            transition.Resolve(Index, Publisher);
            Assert.AreEqual("5>6 5>6", Masks);
        }

        [Test]
        public void AFunctionMayCallTheIndexAndThePublisher()
        {
            transition.Capture(Index, Ship, Publisher, null, id =>
            {
                Index.Add(id + 100, Sea, "wave");
                return Publisher.MaskOf(Sea) * transition[0].Id;
            });
            Assert.AreEqual("3>0 3>0", Masks);
        }

        [Test]
        public void AFunctionThatReusesItsTransitionIsToldSo()
        {
            ulong Recapture(ulong id)
            {
                transition.Capture(Index, Cat, Publisher);
                return 4;
            }
            Assert.Throws<InvalidOperationException>(() => transition.Capture(Index, Ship, Publisher, null, Recapture));
            Assert.AreEqual("1>0", Masks);
        }

        [Test]
        public void FollowersKeepTheirMaskUntilTheOutermostFrameEnds()
        {
            using var handover = new HandoverScope();
            using (HandoverScope.Frame outer = handover.Begin())
            {
                using (HandoverScope.Frame inner = handover.Begin()) Assert.AreEqual((true, false, 2), (outer.IsOutermost, inner.IsOutermost, handover.Depth));
                Assert.AreEqual((1, 0, false), (handover.Collect(Index, Ship), handover.Collect<int>(null, Ship), handover.Add(Cat)));
                transition.Capture(Index, Ship, Publisher);
                Index.Move(Ship, Sea);
                transition.Resolve(Index, Publisher, null, handover);
                Assert.AreEqual("1>2 1>1", Masks);
            }
            Assert.IsFalse(handover.Follows(Cat));
            handover.Add(Cat);
            default(HandoverScope.Frame).Dispose();
            Assert.AreEqual(1, handover.FollowerCount);
            handover.Clear();
            Assert.AreEqual(0, handover.FollowerCount);
        }
    }
}
