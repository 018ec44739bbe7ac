using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;
using UnityEngine;

namespace Nearcast.Tests
{
    /// <summary>The least that a framework can be, to test what the adapters share. It fails a test that breaks the order of carriers and riders.</summary>
    internal sealed class ToyFramework : NetworkInterest
    {
        public readonly List<Client> Connected = new();

        public ToyFramework(TransformSettings transforms = null)
            : base(new GameObject("toy").transform, new WorldSettings { Margin = 0, Linger = 0 }, transforms ?? new TransformSettings(), default)
        {
        }

        public Action<Client, Thing> Shown { get; set; }

        public Action<Client, ArraySegment<byte>> Sent { get; set; }

        public Client Join()
        {
            var client = new Client();
            Connected.Add(client);
            Refresh(client.Player = new Thing(0) { Wanted = new ObjectRules { Owner = client, IsViewpoint = true } });
            return client;
        }

        public override bool IsShown(object connection, TrackedObject item) => ((Client)connection).Has.Contains(item);

        public override bool IsLocal(object connection) => false;

        public override void SendTransforms(object connection, ArraySegment<byte> packet) => Sent?.Invoke((Client)connection, packet);

        protected override void ListClients(List<object> connections)
        {
            foreach (Client client in Connected) connections.Add(client);
        }

        protected override void Show(object connection, TrackedObject item)
        {
            var client = (Client)connection;
            Assert.IsTrue(client.Has.Add(item) && (item.Carrier == null || client.Has.Contains(item.Carrier)), "a show came twice or too soon");
            Shown?.Invoke(client, (Thing)item);
        }

        protected override void Hide(object connection, TrackedObject item)
        {
            var client = (Client)connection;
            Assert.IsTrue(client.Has.Remove(item) && item.Riders?.Any(client.Has.Contains) != true, "a hide came twice or too soon");
        }

        internal sealed class Client
        {
            public readonly HashSet<TrackedObject> Has = new();
            public Thing Player;
        }

        internal sealed class Thing : TrackedObject
        {
            public ObjectRules Wanted;

            public Thing(float x) : base(new GameObject("thing").transform) => X = x;

            public float X { get => Transform.position.x; set => Transform.position = new Vector3(value, 0, 0); }

            public override void Read(ref ObjectRules rules) => rules = Wanted;
        }
    }
}
