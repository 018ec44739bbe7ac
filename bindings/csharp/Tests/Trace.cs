using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using NUnit.Framework;

namespace Nearcast.Tests
{
    /// <summary>Replays a file of tests/traces: one call a line, with its expected result after an arrow.</summary>
    internal static class Trace
    {
        /// <summary>The files of a suite that match a pattern, for a [TestCaseSource].</summary>
        public static string[] Files(string suite, string pattern = "*")
        {
            // NUnit's console runs in the assembly's folder, so the task runner says where the project is.
            string root = Environment.GetEnvironmentVariable("NEARCAST_ROOT") ?? ".";
            string[] files = Directory.GetFiles(Path.Combine(root, "tests", "traces", suite), pattern + ".trace");
            return files.Length > 0 ? files.OrderBy(file => file, StringComparer.Ordinal).ToArray() : throw new FileNotFoundException($"{suite} has no {pattern} traces");
        }

        /// <summary>Runs each line on a player, and makes a new player at each reset. A line without an arrow must give the silent result.</summary>
        public static void Replay(string file, Func<ITracePlayer> start, string silentResult = null)
        {
            ITracePlayer player = start();
            int number = 0, checks = 0;
            try
            {
                foreach (string line in File.ReadLines(file))
                {
                    number++;
                    if (line.Length == 0 || line[0] == '#') continue;
                    if (line == "reset")
                    {
                        player.Dispose();
                        player = start();
                        continue;
                    }
                    string[] halves = line.Split(" => ");
                    var words = new Words(halves[0], ' ');
                    string expected = halves.ElementAtOrDefault(1) ?? silentResult, actual = player.Play(words.Next(), words);
                    if (expected != actual) Assert.AreEqual(expected, actual, $"{file}:{number}: {halves[0]}");
                    checks += halves.Length - 1;
                }
            }
            finally
            {
                player.Dispose();
            }
            Assert.Greater(checks, 0);
        }

        public static string Join<T>(string separator, IEnumerable<T> items) => items.Any() ? string.Join(separator, items) : "-";
    }

    /// <summary>The objects that a trace works on.</summary>
    internal interface ITracePlayer : IDisposable
    {
        /// <summary>Makes one call, and returns its result as text, or null if it has none.</summary>
        string Play(string call, Words arguments);
    }

    /// <summary>The words of a call or of one of its rows, read left to right.</summary>
    internal sealed class Words
    {
        private readonly Queue<string> words;

        public Words(string text, char separator) => words = new Queue<string>(text.Split(separator, StringSplitOptions.RemoveEmptyEntries));

        public bool More => words.Count > 0;

        public string Next() => words.Dequeue();

        public ulong U64() => ulong.Parse(Next(), CultureInfo.InvariantCulture);

        public long I64() => long.Parse(Next(), CultureInfo.InvariantCulture);

        public double F64() => Next() switch
        {
            "nan" => double.NaN,
            "inf" => double.PositiveInfinity,
            "-inf" => double.NegativeInfinity,
            // Mono would drop the sign of a zero.
            string word when word[0] == '-' => -double.Parse(word.Substring(1), CultureInfo.InvariantCulture),
            string word => double.Parse(word, CultureInfo.InvariantCulture),
        };

        public float F32() => (float)F64();

        /// <summary>Each word that is left, as a row whose fields are joined by colons.</summary>
        public T[] Rows<T>(Func<Words, T> read)
        {
            var rows = new List<T>();
            while (More) rows.Add(read(new Words(Next(), ':')));
            return rows.ToArray();
        }
    }
}
