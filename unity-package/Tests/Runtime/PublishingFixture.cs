using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>A ship with a cat aboard lies in the harbour. Gateway 0 wants the harbour, and gateway 1 the sea.</summary>
    public abstract class PublishingFixture
    {
        protected const ulong Ship = 1, Cat = 2, Gull = 3, Harbour = 10, Sea = 11;

        protected InterestIndex<string> Index { get; private set; }

        protected RegionPublisher Publisher { get; private set; }

        [SetUp]
        public void LoadTheShip()
        {
            (Index, Publisher) = (new InterestIndex<string>(), new RegionPublisher());
            Index.Add(Ship, Harbour, "ship");
            Index.Add(Cat, Harbour, "cat");
            Index.SetCarrier(Cat, Ship);
            Publisher.AddGateway(0, null);
            Publisher.AddGateway(1, null);
            Publisher.Subscribe(0, Harbour);
            Publisher.Subscribe(1, Sea);
        }

        [TearDown]
        public void DisposeAll()
        {
            Index.Dispose();
            Publisher.Dispose();
        }

        protected static InterestSubscribeMsg Snapshot(uint seq, params ulong[] regions) => new()
        {
            Seq = seq,
            Grid = new InterestGrid(64),
            Flags = InterestSubscribeFlags.Full | InterestSubscribeFlags.Commit,
            Add = new(regions),
            SetCount = (uint)regions.Length,
            SetHash = RegionSubscription.Hash(regions),
        };
    }
}
