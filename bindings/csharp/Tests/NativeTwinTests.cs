using System;
using Nearcast.Native;
using NUnit.Framework;
using static Nearcast.Native.NativeMethods;

namespace Nearcast.Tests
{
    /// <summary>A C function that the bindings do not call counts as reachable only if its managed twin is held against it here.</summary>
    public sealed unsafe class NativeTwinTests
    {
        private const int Rounds = 2000;

        private readonly Random random = new(1);

        [Test]
        public void KeysPackAndUnpackAsInTheLibrary()
        {
            for (int round = 0; round < Rounds; round++)
            {
                (int x, int y, int z) = ((int)Bits(), (int)Bits(), (int)Bits());
                Assert.AreEqual(nearcast_keys_pack(x, y, z), InterestGrid.PackRegion(x, y, z));

                ulong key = Bits();
                nearcast_coord coord;
                Status.Check(nearcast_keys_unpack(key, &coord));
                InterestGrid.UnpackRegion(key, out x, out y, out z);
                Assert.AreEqual((coord.x, coord.y, coord.z), (x, y, z));
                Assert.AreEqual(nearcast_keys_is_far(key) != 0, InterestGrid.IsFar(key));
            }
        }

        [Test]
        public void KeysAreSaltedAsInTheLibrary()
        {
            for (int round = 0; round < Rounds; round++)
            {
                (ulong key, ulong instance, ulong frame) = (Bits(), Bits(), Bits());
                Assert.AreEqual(nearcast_keys_salt(key, instance, frame), RegionKeys.Salt(key, instance, frame));
                Assert.AreEqual(nearcast_keys_unsalt(key, instance, frame), RegionKeys.Unsalt(key, instance, frame));
                Assert.AreEqual(nearcast_keys_salt(key, instance, 0), RegionKeys.Salt(key, instance));
                Assert.AreEqual(nearcast_keys_unsalt(key, instance, 0), RegionKeys.Unsalt(key, instance));
            }
        }

        [Test]
        public void MasksAreWorkedOutAsInTheLibrary()
        {
            for (int bit = -70; bit < 140; bit++) Assert.AreEqual(nearcast_publisher_bit(bit), RegionPublisher.Bit(bit));
            for (int round = 0; round < Rounds; round++)
            {
                (ulong from, ulong to, ulong sticky) = (Bits(), Bits(), Bits());
                nearcast_rebucket expected;
                Status.Check(nearcast_publisher_rebucket_bits(from, to, sticky, &expected));
                RegionPublisher.RebucketBits(from, to, sticky, out ulong spawn, out ulong forget);
                Assert.AreEqual((expected.spawn, expected.forget), (spawn, forget));
            }
        }

        [Test]
        public void GridsAreMadeAndComparedAsInTheLibrary()
        {
            nearcast_grid made;
            Status.Check(nearcast_grid_init(&made, 48, 1));
            Assert.AreEqual(new InterestGrid(made), new InterestGrid(48));

            double[] values = { 0, 0, 0, 0, 0, 0, 0, 0, 0, -0.0, -0.0, 1, double.NaN };
            double Value() => values[random.Next(values.Length)];
            InterestGrid Grid() => new(Value(), Value(), Value(), Value(), Value(), Value(), random.Next(4) != 0);
            for (int round = 0; round < Rounds; round++)
            {
                InterestGrid left = Grid(), right = Grid();
                nearcast_grid nativeLeft = left.ToNative(), nativeRight = right.ToNative();
                uint equal;
                Status.Check(nearcast_grid_equals(&nativeLeft, &nativeRight, &equal));
                Assert.AreEqual(equal != 0, left.Equals(right));
                if (equal != 0) Assert.AreEqual(left.GetHashCode(), right.GetHashCode());
            }
        }

        /// <summary>The managed call writes into the item's slot, so the number that the library stores stays the same.</summary>
        [TestCase(7)]
        [TestCase(8)]
        public void SetValueFindsWhatTheLibraryFinds(int id)
        {
            using var index = new InterestIndex<int>();
            index.Add(7, 0, 1);
            uint found;
            Status.Check(nearcast_index_set_value(InterestIndex<int>.HandleOf(index), (ulong)id, 0, &found));
            Assert.AreEqual(found != 0, index.SetValue((ulong)id, 2));
        }

        /// <summary>Random bits, and often 0.</summary>
        private ulong Bits() => random.Next(4) == 0 ? 0 : (ulong)random.Next() << 42 ^ (ulong)random.Next() << 21 ^ (ulong)random.Next();
    }
}
