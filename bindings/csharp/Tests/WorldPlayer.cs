using System;
using System.Collections.Generic;
using System.Linq;

namespace Nearcast.Tests
{
    /// <summary>Makes the calls of a world's trace.</summary>
    internal sealed partial class WorldPlayer : ITracePlayer
    {
        private readonly Action<WorldOptions> tune;
        private readonly int parts;
        private World world;

        /// <summary>With 0 parts, ticks are not split.</summary>
        public WorldPlayer(Action<WorldOptions> tune, int parts)
        {
            (this.tune, this.parts) = (tune, parts);
            Create(new Words("", ' '));
        }

        public void Dispose() => world.Dispose();

        public string Play(string call, Words words)
        {
            try
            {
                switch (call)
                {
                    case "tick": return Tick();
                    case "move": return Move(words.Rows(row => (row.U64(), Point(row.Next()))));
                    case "explain": return Describe(world.Explain(words.U64(), words.U64()));
                    case "held": return Describe(world.Held(words.U64()));
                    case "holders": return Describe(world.Holders(words.U64()));
                    case "due": return Describe(world.Due(words.U64()));
                    case "world": Create(words); break;
                    case "add": world.AddEntity(words.U64(), words.F64(), words.F64(), words.F64(), EntityFields(words)); break;
                    case "set": SetEntity(words.U64(), new Words(words.Next(), '=')); break;
                    case "remove": world.RemoveEntity(words.U64()); break;
                    case "carrier": world.SetCarrier(words.U64(), words.U64()); break;
                    case "origin": world.SetOrigin(words.F64(), words.F64(), words.F64()); break;
                    case "observer": world.AddObserver(words.U64(), ObserverFields(words)); break;
                    case "observer_set": SetObserver(words.U64(), new Words(words.Next(), '=')); break;
                    case "observer_remove": world.RemoveObserver(words.U64()); break;
                    case "resync": world.Resync(words.U64()); break;
                    case "foci": world.SetFoci(words.U64(), words.Rows(row => ReadFocus(new Words(row.Next(), '/')))); break;
                    case "override": world.SetOverride(words.U64(), words.U64(), Choice<OverrideRule>(words)); break;
                    case "tiers": world.SetTiers(words.Rows(row => new UpdateTier(row.F64(), (int)row.I64()))); break;
                    default: return PlayViews(call, words) ?? PlayUpdates(call, words) ?? throw new FormatException($"unknown call {call}");
                }
                return "ok";
            }
            catch (Exception refusal) when (refusal is KeyNotFoundException or ArgumentException or InvalidOperationException)
            {
                return NearcastLibrary.StatusOf(refusal) switch
                {
                    NearcastStatus.UnknownId => "unknown",
                    NearcastStatus.Exists => "exists",
                    NearcastStatus.Cycle => "cycle",
                    NearcastStatus.Carried => "carried",
                    _ => refusal is ArgumentException ? "invalid" : refusal.Message,
                };
            }
        }

        private static T Choice<T>(Words words) where T : struct => Enum.TryParse(words.Next(), true, out T choice) ? choice : (T)(object)99;

        private static Words[] Fields(Words words) => words.Rows(field => new Words(field.Next(), '='));

        private static Double3 Point(string word)
        {
            var words = new Words(word, ',');
            return new Double3(words.F64(), words.F64(), words.F64());
        }

        private static Focus ReadFocus(Words words)
        {
            (string place, double radius) = (words.Next(), words.More ? words.F64() : 0);
            if (place[0] == '@') return Focus.Following(new Words(place, '@').U64(), radius);
            Double3 point = Point(place);
            return Focus.At(point.X, point.Y, point.Z, radius);
        }

        private static EntityOptions EntityFields(Words words)
        {
            EntityOptions options = default;
            foreach (Words field in Fields(words))
            {
                _ = field.Next() switch
                {
                    "scope" => (object)(options.Scope = field.U64()),
                    "radius" => options.Radius = field.F64(),
                    "reach" => options.Reach = Choice<Reach>(field),
                    "owner" => options.Owner = field.U64(),
                    "layers" => options.Layers = (uint)field.U64(),
                    "requires" => options.RequiredLayers = (uint)field.U64(),
                    "group" => options.Group = field.U64(),
                    string name => throw new FormatException(name),
                };
            }
            return options;
        }

        private static ObserverOptions ObserverFields(Words words)
        {
            ObserverOptions options = default;
            foreach (Words field in Fields(words))
            {
                _ = field.Next() switch
                {
                    "scope" => options.Scope = field.U64(),
                    "layers" => options.Layers = (uint)field.U64(),
                    "budget" => options.Budget = (uint)field.U64(),
                    string name => throw new FormatException(name),
                };
            }
            return options;
        }

        private static string Describe(ResultList<ulong> ids) => ids.Count == 0 ? "none" : string.Join(" ", ids.OrderBy(id => id));

        private static string Describe(BatchReport report) =>
            report.Skipped == 0 ? "ok" : $"bad={report.Skipped} first={report.FirstRow} {report.FirstStatus}".Replace("UnknownId", "unknown").ToLowerInvariant();

        private static string Join(string separator, IEnumerable<string> items) => items.Any() ? string.Join(separator, items) : "none";

        private static string Describe(Explanation found) =>
            $"{(found.IsIn ? "in" : "out")} {(found.Reason == InterestReason.Reach ? "always" : found.Reason.ToString())} root={found.Root} d2={(object)found.SquaredSteps ?? "none"}".ToLowerInvariant();

        private static string Describe(ObserverChange change) =>
            $"{change.Observer}:{string.Concat(change.Leaves.Select(id => $" -{id}"))}{string.Concat(change.Enters.Select(id => $" +{id}"))}";

        private void Create(Words words)
        {
            var options = new WorldOptions();
            foreach (Words field in Fields(words))
            {
                _ = field.Next() switch
                {
                    "axes" => (object)(options.Axes = Choice<WorldAxes>(field)),
                    "precision" => options.Precision = (int)field.I64(),
                    "radius" => options.Radius = field.F64(),
                    "margin" => options.Margin = field.F64(),
                    "linger" => options.Linger = (int)field.I64(),
                    string name => throw new FormatException(name),
                };
            }
            tune(options);
            var created = new World(options);
            world?.Dispose();
            // The bindings give this out only once updates are enabled, but traces also call before that.
            (world, updates) = (created, new WorldUpdates<uint>(created));
        }

        private void SetEntity(ulong id, Words field)
        {
            switch (field.Next())
            {
                case "scope": world.SetEntityScope(id, field.U64()); break;
                case "radius": world.SetEntityRadius(id, field.F64()); break;
                case "reach": world.SetEntityReach(id, Choice<Reach>(field)); break;
                case "owner": world.SetEntityOwner(id, field.U64()); break;
                case "layers": world.SetEntityLayers(id, (uint)field.U64()); break;
                case "requires": world.SetEntityRequiredLayers(id, (uint)field.U64()); break;
                case "group": world.SetEntityGroup(id, field.U64()); break;
                case string name: throw new FormatException(name);
            }
        }

        private void SetObserver(ulong id, Words field)
        {
            switch (field.Next())
            {
                case "scope": world.SetObserverScope(id, field.U64()); break;
                case "layers": world.SetObserverLayers(id, (uint)field.U64()); break;
                case "budget": world.SetObserverBudget(id, (uint)field.U64()); break;
                case string name: throw new FormatException(name);
            }
        }

        private string Move((ulong Id, Double3 Position)[] rows) =>
            Describe(world.SetPositions(rows.Select(row => row.Id).ToArray(), rows.Select(row => row.Position).ToArray()));

        private string Tick()
        {
            if (parts > 0)
            {
                world.BeginTick(parts);
                world.RunPart(parts - 1);
            }
            return Join(" | ", (parts > 0 ? world.EndTick() : world.Tick()).Select(Describe));
        }
    }
}
