using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Nearcast.Native;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>Checks of the public API as a whole.</summary>
    public sealed class SurfaceTests
    {
        private const BindingFlags Declared = BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

        /// <summary>Each public struct that goes to the library as it is, with the library's own.</summary>
        public static IEnumerable<object[]> SharedStructs() => new[]
        {
            new object[] { typeof(CarriedTransition.Slot), typeof(nearcast_slot) },
            new object[] { typeof(GatewayNotice), typeof(nearcast_notice) },
            new object[] { typeof(SpawnerSettings), typeof(nearcast_spawner) },
            new object[] { typeof(Respawn), typeof(nearcast_respawn) },
            new object[] { typeof(RespawnTimer), typeof(nearcast_timer) },
            new object[] { typeof(OwnerCandidate), typeof(nearcast_owner_candidate) },
            new object[] { typeof(OwnerDefinition), typeof(nearcast_owner_definition) },
            new object[] { typeof(OwnerResult), typeof(nearcast_owner_result) },
            new object[] { typeof(Double3), typeof(nearcast_double3) },
            new object[] { typeof(Focus), typeof(nearcast_focus) },
            new object[] { typeof(UpdateTier), typeof(nearcast_tier) },
            new object[] { typeof(ObserverView), typeof(nearcast_view) },
            new object[] { typeof(WorldSearch), typeof(nearcast_search) },
            new object[] { typeof(PairOverride), typeof(nearcast_override) },
            new object[] { typeof(UpdateAck), typeof(nearcast_ack) },
        };

        [TestCaseSource(nameof(SharedStructs))]
        public void ASharedStructHasTheLibrarysLayout(Type ours, Type native)
        {
            Assert.AreEqual(Marshal.SizeOf(native), Marshal.SizeOf(ours));
            FieldInfo[] fields = ours.GetFields(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance);
            if (fields[0].FieldType == native) return;
            foreach (FieldInfo field in native.GetFields())
            {
                FieldInfo twin = fields.Single(candidate => candidate.Name.Equals(field.Name.Replace("_", ""), StringComparison.OrdinalIgnoreCase));
                Assert.AreEqual(Marshal.OffsetOf(native, field.Name), Marshal.OffsetOf(ours, twin.Name), field.Name);
            }
        }

        [Test]
        public void EveryPublicMemberIsUsedByATest()
        {
            HashSet<(Module, int)> used = MembersReferencedBy(typeof(SurfaceTests).Module);
            IEnumerable<MemberInfo> unused = new[] { typeof(NativeObject), typeof(UnityOwners) }
                .SelectMany(anchor => anchor.Assembly.GetExportedTypes())
                .Where(type => !type.IsEnum && !type.IsInterface && !typeof(Delegate).IsAssignableFrom(type))
                .SelectMany(type => type.GetMembers(Declared))
                .Where(LeavesAReference)
                .Where(member => !used.Contains((member.Module, member.MetadataToken)));
            Assert.AreEqual("", string.Join(", ", unused.Select(member => $"{member.DeclaringType.Name}.{member.Name}")));
        }

        /// <summary>Constants are copied, Unity constructs components, and overrides and Dispose are called through their base.</summary>
        private static bool LeavesAReference(MemberInfo member) => member switch
        {
            FieldInfo field => !field.IsLiteral,
            MethodInfo method => method.GetBaseDefinition() == method && method.Name != nameof(IDisposable.Dispose),
            _ => member is ConstructorInfo && !member.DeclaringType.IsSubclassOf(typeof(UnityEngine.Component)),
        };

        private static HashSet<(Module, int)> MembersReferencedBy(Module module)
        {
            const int MemberReferences = 0x0A000000;
            // A number, since fields must be unmanaged.
            Type[] anyArguments = Enumerable.Repeat(typeof(uint), 4).ToArray();
            var members = new HashSet<(Module, int)>();
            for (int token = MemberReferences + 1; ; token++)
            {
                try
                {
                    MemberInfo member = module.ResolveMember(token, anyArguments, anyArguments);
                    members.Add((member.Module, member.MetadataToken));
                }
                catch (ArgumentOutOfRangeException)
                {
                    return members;
                }
            }
        }
    }
}
