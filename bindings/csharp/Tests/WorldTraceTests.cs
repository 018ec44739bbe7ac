using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>No instruction set, cell size, thread count or split changes an answer.</summary>
    public sealed class WorldTraceTests
    {
        public static IEnumerable<object[]> Runs() =>
            from suite in new[] { "world", "updates", "views" }
            from file in Trace.Files(suite)
            from tuning in Tunings()
            select new object[] { file, tuning.Set, tuning.CellSteps, tuning.Threads, tuning.Parts };

        [TestCaseSource(nameof(Runs))]
        public void AnswersAreTheRecordedOnes(string file, InstructionSet set, int cellSteps, int threads, int parts)
        {
            void Tune(WorldOptions options) =>
                (options.InstructionSet, options.CellSize, options.ThreadCount) = (set, cellSteps / Math.Pow(2, options.Precision), threads);
            Trace.Replay(file, () => new WorldPlayer(Tune, parts), silentResult: "ok");
        }

        private static IEnumerable<(InstructionSet Set, int CellSteps, int Threads, int Parts)> Tunings()
        {
            foreach (InstructionSet set in Enum.GetValues(typeof(InstructionSet)))
                if (set != InstructionSet.Auto && World.Supports(set)) yield return (set, 0, 1, 0);
            yield return (InstructionSet.Auto, 1, 1, 1);
            yield return (InstructionSet.Auto, 2000, 1, 3);
            yield return (InstructionSet.Auto, 20_000, 4, 0);
            yield return (InstructionSet.Auto, 1_000_000_000, 2, 8);
        }
    }
}
