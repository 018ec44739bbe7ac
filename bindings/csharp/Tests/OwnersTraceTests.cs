using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    public sealed class OwnersTraceTests
    {
        public static IEnumerable<object[]> Files() => Trace.Files("owners").SelectMany(file => new[] { new object[] { file, 1 }, new object[] { file, 3 } });

        [TestCaseSource(nameof(Files))]
        public void OwnersAreTheRecordedOnes(string file, int threads) => Trace.Replay(file, () => new Player(threads));

        private sealed class Player : ITracePlayer
        {
            private readonly FindOwnersSystem system;
            private readonly List<OwnerCandidate> owners = new();
            private readonly List<OwnerDefinition> parts = new();
            private float scale;

            public Player(int threads)
            {
                system = new FindOwnersSystem { ThreadCount = threads };
                scale = system.YScale;
            }

            public void Dispose() => system.Dispose();

            public string Play(string call, Words arguments)
            {
                if (call == "find") return Find();
                if (call == "scale")
                {
                    scale = arguments.F32();
                    return null;
                }
                Float3 Three() => new(arguments.F32(), arguments.F32(), arguments.F32());
                Float4 Four() => new(arguments.F32(), arguments.F32(), arguments.F32(), arguments.F32());
                (ulong entity, ulong prefab, bool temp) = (arguments.U64(), arguments.U64(), arguments.U64() != 0);
                if (call == "transform") owners.Add(OwnerCandidate.FromTransform(entity, prefab, Three(), Four(), temp));
                else if (call == "curve") owners.Add(OwnerCandidate.FromCurve(entity, prefab, Three(), Three(), temp));
                else if (call == "sub") parts.Add(new OwnerDefinition(prefab, Three(), Four(), temp, entity));
                else throw new FormatException($"unknown call {call}");
                return null;
            }

            private string Find()
            {
                var results = new OwnerResult[parts.Count];
                try
                {
                    system.YScale = scale;
                    system.Update(owners.ToArray(), parts.ToArray(), results);
                    return Trace.Join(" ", results.Select(result => $"{result.Owner}:{result.Match}".ToLowerInvariant()));
                }
                catch (ArgumentException)
                {
                    return "error";
                }
                finally
                {
                    parts.Clear();
                }
            }
        }
    }
}
