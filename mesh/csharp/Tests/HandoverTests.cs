using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using NUnit.Framework;

namespace Nearcast.Tests
{
    [TestFixture]
    public class HandoverTests : MeshFixture
    {
        /// <summary>The Rust game sails the ship to its far shore, where it bounces, and so sails it back.</summary>
        [Test]
        public void ACSharpWorkerAndARustOneHandACrewedShipToEachOther()
        {
            TickUntil(() => Zones.Count == 2);
            string arguments = $"worker --name {Options.Name} --columns 2 --rows 1 --ships 0";
            using Process rust = Process.Start(new ProcessStartInfo(Setting("MESH_GAME"), arguments) { UseShellExecute = false, RedirectStandardOutput = true });
            try
            {
                TickUntil(() => Zones.Count == 1);
                SailThereAndBack(towards: Zones[0].Zone == 0 ? 1 : -1);
            }
            finally
            {
                rust.Kill();
                rust.WaitForExit();
            }
        }

        private void SailThereAndBack(int towards)
        {
            // As the Rust game has it: metres a second along x and z, and seconds at sea.
            int[] state = { 400 * towards, 0, 7 };
            Worker.AddEntity(Ship, new Double3(512 - 10 * towards, 0, 100), MemoryMarshal.AsBytes(state.AsSpan()), new EntityOptions { Owner = Player });
            Worker.AddEntity(Sailor, default, Encoding.UTF8.GetBytes("Zoë"), carrier: Ship);
            Worker.AddEntity(Parrot, default, carrier: Sailor);
            Gateway.SetFocus(Player, Focus.Following(Ship));
            WaitUntilPlayerHolds(Ship, Sailor, Parrot);

            Worker.SetPositions(new[] { Ship }, new[] { new Double3(512 + 100 * towards, 0, 100) });
            TickUntil(() => Events.Lost.Count > 0);
            CollectionAssert.AreEqual(new[] { Parrot, Sailor, Ship }, Events.Lost.Select(lost => lost.Id));
            Assert.IsTrue(Events.Lost.All(lost => lost.Cause == TransferCause.Handover));
            Assert.IsFalse(Worker.TryGetEntity(Ship, out _));

            TickUntil(() => Events.Gained.Count > 0);
            MeshEntity[] back = Events.Gained.Select(gained => gained.Entity).ToArray();
            CollectionAssert.AreEqual(new[] { (Ship, 0UL), (Sailor, Ship), (Parrot, Sailor) }, back.Select(entity => (entity.Id, entity.Carrier)));
            Assert.IsTrue(Events.Gained.All(gained => gained.Cause == TransferCause.Handover));
            state = MemoryMarshal.Cast<byte, int>(back[0].State.AsSpan()).ToArray();
            Assert.AreEqual(-400 * towards, state[0]);
            Assert.Greater(state[2], 7);
            Assert.AreEqual(Player, back[0].Owner);
            Assert.AreEqual("Zoë", Encoding.UTF8.GetString(back[1].State.ToArray()));
            Assert.AreEqual((3L, 3L), (Worker.Stats.HandoversSent, Worker.Stats.HandoversReceived));

            double x = back[0].Position.X;
            TickUntil(() => Gateway.TryGetEntity(Ship, out MeshEntity copy) && copy.Position.X == x);
            Assert.IsTrue(Told.Any(told => Math.Abs(told.Position.X - 512) > 400), "The player saw it at the far shore.");
            Assert.AreEqual(3, Told.Count(told => told.News.Kind != PlayerEventKind.Update), "It never left the player's sight.");
        }
    }
}
