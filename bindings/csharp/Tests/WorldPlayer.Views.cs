using System;
using System.Collections.Generic;
using System.Linq;

namespace Nearcast.Tests
{
    internal sealed partial class WorldPlayer
    {
        private static ObserverView ReadView(Words words)
        {
            var focus = new Words(words.Next(), '/');
            Dictionary<string, Words> fields = Fields(words).ToDictionary(field => field.Next());
            (string place, double radius) = (focus.Next(), focus.More ? focus.F64() : 0);
            bool hasScope = fields.Remove("scope", out Words scope);
            ObserverView view;
            if (place[0] == '@')
            {
                ulong entity = new Words(place, '@').U64();
                view = hasScope ? ObserverView.FollowingAnywhere(entity, radius) : ObserverView.Following(entity, radius);
            }
            else
            {
                Double3 at = Point(place);
                view = hasScope ? ObserverView.InScope(scope.U64(), at.X, at.Y, at.Z, radius) : ObserverView.At(at.X, at.Y, at.Z, radius);
            }
            return fields.Aggregate(view, (before, field) => field.Key switch
            {
                "layers" => before.WithLayers((uint)field.Value.U64()),
                "scale" => before.WithScale(field.Value.F64()),
                "limit" => before.WithLimit(field.Value.F64()),
                string name => throw new FormatException(name),
            });
        }

        private static string DescribeReasons(ObserverChange change) =>
            $"{change.Observer}:{string.Concat(change.Leaves.Select((id, index) => $" {id}={change.LeaveReason(index)}"))}".ToLowerInvariant();

        private string PlayViews(string call, Words words)
        {
            switch (call)
            {
                case "reasons": return Join(" | ", world.Changes.Where(change => change.Leaves.Count > 0).Select(DescribeReasons));
                case "find": return Find(words.U64(), Point(words.Next()), words.F64(), (uint)words.U64(), (int)words.I64());
                case "find_observers": return Describe(world.FindObservers(new WorldSearch(scope: words.U64(), point: Point(words.Next()), radius: words.F64())));
                case "views": world.SetViews(words.U64(), words.Rows(row => ReadView(new Words(row.Next(), ';')))); break;
                case "share": world.Share(words.U64(), words.U64()); break;
                case "unshare": world.Unshare(words.U64(), words.U64()); break;
                case "groups": world.SetObserverGroups(words.U64(), words.Rows(row => row.U64())); break;
                case "cap": world.SetObserverCap(words.U64(), (uint)words.U64(), (uint)words.U64()); break;
                default: return null;
            }
            return "ok";
        }

        private string Find(ulong scope, Double3 point, double radius, uint layers, int most)
        {
            ResultList<ulong> found = world.FindEntities(new WorldSearch(point, radius, scope, layers, most));
            return most == 0 ? Describe(found) : Join(" ", found.Select(id => $"{id}"));
        }
    }
}
