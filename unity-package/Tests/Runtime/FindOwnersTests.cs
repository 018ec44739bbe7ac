using System;
using System.Linq;
using NUnit.Framework;
using UnityEngine;

namespace Nearcast.Tests
{
    public sealed class FindOwnersTests
    {
        private const ulong House = 1, Road = 2, Prefab = 5;

        private static readonly Vector3 Here = new(1, 2, 3), There = new(4, 5, 6);
        private static readonly Quaternion Turned = new(7, 8, 9, 10);

        private static readonly OwnerCandidate[] Owners =
        {
            UnityOwners.Candidate(House, Prefab, Here, Turned),
            UnityOwners.CurveCandidate(Road, Prefab, Here, There),
        };

        [Test]
        public void TheFirstRuleThatFindsAnOwnerDecides()
        {
            OwnerDefinition[] parts =
            {
                UnityOwners.Definition(Prefab, Here, Turned),
                UnityOwners.CurveDefinition(Prefab, Here, There),
                UnityOwners.CurveDefinition(Prefab, There, There),
                UnityOwners.Definition(Prefab, Here, Turned, temp: true, currentOwner: 9),
            };
            using var system = new FindOwnersSystem();
            var results = new OwnerResult[parts.Length];
            system.Update(Owners, parts, results);
            CollectionAssert.AreEqual(
                new[] { (House, OwnerMatch.Transform), (Road, OwnerMatch.Curve), (Road, OwnerMatch.Nearest), (9UL, OwnerMatch.None) },
                results.Select(result => (result.Owner, result.Match)));
        }

        [Test]
        public void RowsShowWhatTheyWereGiven()
        {
            OwnerCandidate road = Owners[1];
            Assert.AreEqual((Road, Prefab, Here.ToFloat3(), new Float4(4, 5, 6, 0), true, false), (road.Entity, road.Prefab, road.Position, road.Rotation, road.IsCurve, road.IsTemp));
            var part = OwnerDefinition.ForCurve(Prefab, Here.ToFloat3(), There.ToFloat3(), temp: true, currentOwner: 9);
            Assert.AreEqual((9UL, Prefab, road.Position, road.Rotation, true), (part.CurrentOwner, part.Prefab, part.Position, part.Rotation, part.IsTemp));
            Float4 turned = Turned.ToFloat4();
            Assert.AreEqual((7f, 8f, 9f, 10f), (turned.X, turned.Y, turned.Z, turned.W));
        }

        [Test]
        public void ARefusedSettingKeepsTheOldOne()
        {
            using var system = new FindOwnersSystem();
            Assert.Throws<ArgumentException>(() => system.YScale = 2);
            Assert.Catch<ArgumentException>(() => system.ThreadCount = 0);
            StringAssert.Contains("negative", Assert.Catch<ArgumentException>(() => system.ThreadCount = -1).Message);
            Assert.AreEqual((0.001f, 1), (system.YScale, system.ThreadCount));
        }

        [TestCase(UpAxis.Y, 1UL)]
        [TestCase(UpAxis.Z, 2UL)]
        public void HeightCountsForLittle(UpAxis upAxis, ulong nearest)
        {
            Vector3 alongY = new(0, 9, 0), alongZ = new(0, 0, 9), origin = new(0, 0, 0);
            OwnerCandidate[] roads = { UnityOwners.CurveCandidate(1, Prefab, alongY, alongY), UnityOwners.CurveCandidate(2, Prefab, alongZ, alongZ) };
            using var system = new FindOwnersSystem { UpAxis = upAxis };
            Assert.Throws<ArgumentException>(() => system.UpAxis = (UpAxis)2);
            var results = new OwnerResult[1];
            system.Update(roads, new[] { UnityOwners.CurveDefinition(Prefab, origin, origin) }, results);
            Assert.AreEqual((upAxis, nearest), (system.UpAxis, results[0].Owner));
        }

        [Test]
        public void TooFewResultsAreRefused()
        {
            using var system = new FindOwnersSystem();
            Assert.Throws<ArgumentException>(() => system.Update(Owners, new OwnerDefinition[2], new OwnerResult[1]));
        }
    }
}
