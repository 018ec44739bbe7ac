using System;
using System.Linq;

namespace Nearcast.Tests
{
    internal sealed partial class WorldPlayer
    {
        private WorldUpdates<uint> updates;

        private static UpdateOptions<uint> UpdateFields(Words words)
        {
            var options = new UpdateOptions<uint>();
            foreach (Words field in Fields(words))
            {
                switch (field.Next())
                {
                    case "moved": options.MovedFields = (uint)field.U64(); break;
                    case "owner": options.OwnerFields = (uint)field.U64(); break;
                    case "header": options.HeaderBytes = (int)field.I64(); break;
                    case "bytes":
                        var costs = new Words(field.Next(), ',');
                        for (uint bit = 1; costs.More; bit <<= 1) options.FieldBytes[bit] = (int)costs.I64();
                        break;
                    case string name: throw new FormatException(name);
                }
            }
            return options;
        }

        private static string Describe(ObserverUpdates<uint> list) =>
            $"{list.Observer}:{string.Concat(list.Updates.OrderBy(update => update.Entity).Select(update => $" {update.Entity}={update.Fields}"))}";

        private string PlayUpdates(string call, Words words)
        {
            switch (call)
            {
                case "updates": return Join(" | ", updates.Read().Select(Describe));
                case "touch": return Touch(words.Rows(row => (row.U64(), (uint)row.U64())));
                case "ack": return Describe(updates.Acknowledge(words.Rows(row => new UpdateAck(row.U64(), (long)row.U64(), row.Next() == "lost"))));
                case "enable_updates": updates = world.EnableUpdates(UpdateFields(words)); break;
                case "weight": updates.SetWeight(words.U64(), (int)words.I64()); break;
                case "link": updates.SetLink(words.U64(), (uint)words.U64(), (int)words.I64()); break;
                default: return null;
            }
            return "ok";
        }

        private string Touch((ulong Id, uint Fields)[] rows) => Describe(updates.Touch(rows.Select(row => row.Id).ToArray(), rows.Select(row => row.Fields).ToArray()));
    }
}
