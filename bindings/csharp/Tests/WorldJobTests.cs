using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Nearcast.Native;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>A world as a game loop or a job system drives it.</summary>
    public sealed unsafe class WorldJobTests
    {
        private static readonly ulong[] Ids = Enumerable.Range(1, 200).Select(id => (ulong)id).ToArray();

        [Test]
        public void ASteadyTickAllocatesNothing()
        {
            using World world = Crowd();
            var positions = new Float3[Ids.Length];
            (int round, ulong sum) = (0, 0);
            Assert.AreEqual(0, Memory.AllocatedBy(() =>
            {
                round++;
                for (int i = 0; i < positions.Length; i++) positions[i].X = i * (round % 2 * 50);
                world.SetPositions(Ids, positions);
                world.AddEntity(999, 0, 0, 0, new EntityOptions { Owner = 1 });
                foreach (ObserverChange change in world.Tick())
                {
                    foreach (ulong id in change.Leaves) sum += id;
                    foreach (ulong id in change.Enters) sum += id;
                }
                foreach (IdGroup group in world.DueAll()) sum += (ulong)group.Ids.Count;
                sum += (ulong)(world.Held(1).Count + world.Due(1).Count + world.Holders(1).Count + world.HoldersBatch(Ids).Count);
                world.RemoveEntity(999);
            }));
            Assert.Greater(sum, 0);
        }

        [Test]
        public void AHandleFeedsPositionsAndRunsPartsOnAnyThread()
        {
            using World whole = Crowd(), split = Crowd();
            Float3[] positions = Ids.Select(id => new Float3(id == 7 ? float.NaN : id * 20, 0, 0)).ToArray();
            whole.SetPositions(Ids, positions);
            WorldHandle handle = split.Handle;
            fixed (ulong* ids = Ids)
            fixed (Float3* first = positions)
                Assert.AreEqual((NearcastStatus.Ok, 1), (handle.SetPositions(ids, &first->X, Ids.Length, out int skipped), skipped));
            Assert.AreEqual(NearcastStatus.Ok, handle.BeginTick(8));
            Parallel.For(0, 8, part => Assert.AreEqual(NearcastStatus.Ok, handle.RunPart(part)));
            CollectionAssert.AreEqual(whole.Tick().SelectMany(change => change.Enters), split.EndTick().SelectMany(change => change.Enters));
            split.Dispose();
            Assert.AreEqual((NearcastStatus.Handle, NearcastStatus.Handle), (handle.RunPart(0), default(WorldHandle).BeginTick(1)));
        }

        [Test]
        public void AHandlesImportsTakeOnlyNumbersAndPointersToThem()
        {
            MethodInfo[] imports = typeof(NativeMethods).GetMethods(BindingFlags.Static | BindingFlags.NonPublic)
                .Where(method => method.Name.StartsWith("Flat", System.StringComparison.Ordinal)).ToArray();
            Assert.AreEqual(3, imports.Length);
            foreach (ParameterInfo parameter in imports.SelectMany(import => import.GetParameters()))
            {
                System.Type type = parameter.ParameterType.GetElementType() ?? parameter.ParameterType;
                Assert.IsTrue(type.IsPrimitive || type == typeof(void), parameter.Name);
            }
        }

        private static World Crowd()
        {
            var world = new World();
            foreach (ulong id in Ids) world.AddEntity(id, 0, 0, 0);
            foreach (ulong id in Ids.Take(20))
            {
                world.AddObserver(id);
                world.SetFocus(id, Focus.Following(id));
            }
            return world;
        }
    }
}
