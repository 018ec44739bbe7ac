// Prints the size of every generated struct, and the offset and size of each field.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

internal static class Layouts
{
    private static void Main()
    {
        foreach (Type type in typeof(Layouts).Assembly.GetTypes().Where(type => type.Name.StartsWith("nearcast_", StringComparison.Ordinal)))
        {
            Console.WriteLine($"{type.Name} {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in type.GetFields())
            {
                int size = field.FieldType.IsPointer ? IntPtr.Size : Marshal.SizeOf(field.FieldType);
                Console.WriteLine($"{type.Name}.{field.Name} {Marshal.OffsetOf(type, field.Name)} {size}");
            }
        }
    }
}
