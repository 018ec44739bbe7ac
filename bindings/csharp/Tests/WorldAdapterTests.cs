using System;
using System.Collections.Generic;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>What an adapter for another framework is built from.</summary>
    public sealed class WorldAdapterTests
    {
        [Test]
        public void AnAdapterNeedsOnlyPositionsAndTwoCallbacks()
        {
            using var adapter = new Recorder();
            (ulong entity, ulong observer) = (adapter.AddObject("ab"), adapter.AddClient("client"));
            Assert.Throws<ArgumentException>(() => adapter.AddObject("ab"));
            adapter.World.SetFocus(observer, Focus.At(0, 0, 0));
            adapter.SetMoving("ab", false);
            adapter.Tick();
            Assert.AreEqual((entity, observer, "ab"), (adapter.EntityOf("ab"), adapter.ObserverOf("client"), adapter.ObjectOf(entity)));
            adapter.RemoveObject("ab");
            Assert.AreNotEqual(entity, adapter.AddObject("ab"));
            adapter.Tick();
            adapter.RemoveClient("client");
            adapter.Tick();
            CollectionAssert.AreEqual(new[] { "+ab", "-ab True", "+ab" }, adapter.Calls);
            Assert.IsNull(adapter.ObjectOf(entity));
        }

        [Test]
        public void AScopeLastsAsLongAsItsMembers()
        {
            var scopes = new ScopeTable<string>();
            ulong arena = scopes.Acquire("arena");
            Assert.AreEqual(arena, scopes.Acquire("arena"));
            scopes.Release(arena);
            scopes.Release(arena);
            Assert.AreNotEqual(arena, scopes.Acquire("arena"));
        }

        private sealed class Recorder : WorldAdapter<string, string>
        {
            public readonly List<string> Calls = new();

            public Recorder() : base(null)
            {
            }

            protected override Float3 PositionOf(string item) => new(item.Length, 0, 0);

            protected override void Show(string client, string item) => Calls.Add($"+{item}");

            protected override void Hide(string client, string item, bool wasRemoved) => Calls.Add($"-{item} {wasRemoved}");

            protected override void Report(Exception problem, string item) => Calls.Add(problem.Message);
        }
    }
}
