using System.Text;

namespace Nearcast.Native
{
    /// <summary>Rewrites the library's messages to name things as C# does.</summary>
    internal static class Wording
    {
        /// <summary>The names that differ in more than their underscores.</summary>
        private static readonly (string Native, string Managed)[] Renamed =
        {
            ("`axes`", "`Axes`"), ("`precision`", "`Precision`"), ("`margin`", "`Margin`"), ("`linger`", "`Linger`"),
            ("`cell_size`", "`CellSize`"), ("`threads`", "`ThreadCount`"), ("`instruction_set`", "`InstructionSet`"),
            ("`max_enters`", "`MaxEnters`"), ("`y_scale`", "`YScale`"), ("`up_axis`", "`UpAxis`"), ("`gateway`", "`gatewayBit`"),
            ("`header_bytes`", "`HeaderBytes`"), ("`field_bytes`", "`FieldBytes`"),
            ("nearcast_world_begin_tick", "BeginTick"), ("nearcast_world_end_tick", "EndTick"),
            ("a NEARCAST_MASK_* value", "an EntityMask"),
        };

        public static string Translate(string message)
        {
            foreach ((string native, string managed) in Renamed) message = message.Replace(native, managed);
            var text = new StringBuilder(message.Length);
            bool isInName = false;
            for (int i = 0; i < message.Length; i++)
            {
                isInName ^= message[i] == '`';
                bool joinsWords = isInName && message[i] == '_' && i + 1 < message.Length;
                text.Append(joinsWords ? char.ToUpperInvariant(message[++i]) : message[i]);
            }
            return text.ToString();
        }
    }
}
