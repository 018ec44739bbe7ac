// Prints what other code can depend on in the given assemblies, one fact a line.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;

internal static class Listing
{
    private const BindingFlags Declared =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    private static void Main(string[] assemblies)
    {
        foreach (Type type in assemblies.SelectMany(file => Assembly.LoadFrom(file).GetExportedTypes()))
            foreach (string fact in Shape(type).Concat(type.GetMembers(Declared).SelectMany(Facts)))
                Console.WriteLine($"{type.Namespace}.{Name(type)}: {fact}");
    }

    private static IEnumerable<string> Shape(Type type)
    {
        string kind = type.IsEnum ? $"enum of {Name(Enum.GetUnderlyingType(type))}"
            : type.IsValueType ? (Has(type, "IsByRefLikeAttribute") ? "ref struct" : "struct")
            : type.IsInterface ? "interface"
            : type.IsAbstract && type.IsSealed ? "static class" : "class";
        yield return $"{kind} in {type.Assembly.GetName().Name}{Constraints(type.GetGenericArguments())}";
        if (Has(type, "IsReadOnlyAttribute")) yield return "readonly";
        if (Has(type, "FlagsAttribute")) yield return "flags";
        if (type.IsEnum) yield break;

        for (Type above = type.BaseType; above?.BaseType != null && above != typeof(ValueType); above = above.BaseType)
            yield return $"is a {Name(above)}";
        foreach (Type implemented in type.GetInterfaces().Where(implemented => implemented.IsVisible)) yield return $"is a {Name(implemented)}";

        // A new abstract member breaks every class that derives from this one.
        if (type.IsInterface || (!type.IsSealed && type.GetConstructors(Declared).Any(IsVisible)))
        {
            IEnumerable<string> wanted = type.GetMethods(Declared & ~BindingFlags.DeclaredOnly).Where(method => method.IsAbstract).Select(method => method.Name);
            IEnumerable<string> all = wanted.Concat(type.IsInterface ? type.GetInterfaces().Select(Name) : Array.Empty<string>());
            yield return $"can be derived from, by supplying only ({string.Join(", ", all.OrderBy(name => name, StringComparer.Ordinal))})";
        }

        // Users assign such a struct field by field, and cast spans of it.
        FieldInfo[] fields = type.GetFields(Declared & ~BindingFlags.Static);
        if (type.IsValueType && fields.Length > 0 && fields.All(field => field.IsPublic))
            yield return $"has only the fields {string.Join(", ", fields.OrderBy(field => field.MetadataToken).Select(field => field.Name))}";
    }

    private static IEnumerable<string> Facts(MemberInfo member) => member switch
    {
        FieldInfo field => FieldFacts(field),
        MethodBase method when IsVisible(method) => MethodFacts(method),
        _ => Array.Empty<string>(),
    };

    private static IEnumerable<string> FieldFacts(FieldInfo field)
    {
        string declaration = $"{Name(field.FieldType)} {field.Name}";
        // Scenes and prefabs keep these by name.
        if (Has(field, "SerializeFieldAttribute")) yield return $"serialized {declaration}";
        if (field.IsSpecialName || !(field.IsPublic || field.IsFamily || field.IsFamilyOrAssembly)) yield break;
        yield return field.IsLiteral
            ? $"const {declaration} = {Literal(field.GetRawConstantValue())}"
            : $"{Word(!field.IsPublic, "protected")}{Word(field.IsStatic, "static")}{Word(field.IsInitOnly, "readonly")}{declaration}";
    }

    /// <summary>Properties, indexers, events and operators are listed as their methods.</summary>
    private static IEnumerable<string> MethodFacts(MethodBase method)
    {
        var function = method as MethodInfo;
        bool isOverride = function != null && function.GetBaseDefinition().DeclaringType != function.DeclaringType;
        // Without an override, callers get the base's method.
        if (isOverride) yield break;

        Type[] generics = method.IsGenericMethod ? method.GetGenericArguments() : Type.EmptyTypes;
        string name = function == null ? "new" : method.Name + Arguments(generics);
        string parameters = Word(Has(method, "ExtensionAttribute"), "this") + string.Join(", ", method.GetParameters().Select(Parameter));
        string result = function == null ? "" : $" -> {Word(function.ReturnParameter.GetRequiredCustomModifiers().Length > 0, "restricted")}{Name(function.ReturnType)}";
        bool isCallable = function != null || !method.DeclaringType.IsAbstract;
        string modifiers = Word(!method.IsPublic || !isCallable, "protected") + Word(method.IsStatic, "static");
        yield return $"{modifiers}{name}({parameters}){result}{Constraints(generics)}";
        if (method.IsVirtual && !method.IsFinal) yield return $"{name}({parameters}) can be overridden";
    }

    private static string Parameter(ParameterInfo parameter)
    {
        Type type = parameter.ParameterType;
        string passing = !type.IsByRef ? Word(Has(parameter.CustomAttributes, "ParamArrayAttribute"), "params")
            : parameter.IsOut ? "out " : parameter.IsIn ? "in " : "ref ";
        string fallback = parameter.IsOptional ? $" = {Literal(parameter.RawDefaultValue)}" : "";
        return $"{passing}{Name(type.IsByRef ? type.GetElementType() : type)} {parameter.Name}{fallback}";
    }

    private static string Constraints(Type[] generics) => string.Concat(generics.Select(generic =>
    {
        GenericParameterAttributes special = generic.GenericParameterAttributes;
        string all = Word(special.HasFlag(GenericParameterAttributes.ReferenceTypeConstraint), "class")
            + Word(Has(generic, "IsUnmanagedAttribute"), "unmanaged")
            + Word(special.HasFlag(GenericParameterAttributes.DefaultConstructorConstraint), "new()")
            + string.Join(" ", generic.GetGenericParameterConstraints().Select(Name));
        return all.Length == 0 ? "" : $" where {generic.Name} : {all.TrimEnd()}";
    }));

    private static string Name(Type type)
    {
        if (type.IsGenericParameter) return type.Name;
        if (type.HasElementType)
            return Name(type.GetElementType()) + (type.IsArray ? $"[{new string(',', type.GetArrayRank() - 1)}]" : type.IsPointer ? "*" : "&");
        string name = type.Name.Split('`')[0];
        for (Type outer = type.DeclaringType; outer != null; outer = outer.DeclaringType) name = $"{outer.Name.Split('`')[0]}.{name}";
        return name + Arguments(type.GetGenericArguments());
    }

    private static string Arguments(Type[] types) => types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(Name))}>";

    private static string Literal(object value) => value switch
    {
        null => "default",
        string text => $"\"{text}\"",
        _ => Convert.ToString(value, CultureInfo.InvariantCulture),
    };

    private static bool IsVisible(MethodBase method) => method.IsPublic || method.IsFamily || method.IsFamilyOrAssembly;

    private static bool Has(MemberInfo member, string attribute) => Has(member.CustomAttributes, attribute);

    private static bool Has(IEnumerable<CustomAttributeData> attributes, string name) => attributes.Any(attribute => attribute.AttributeType.Name == name);

    private static string Word(bool applies, string word) => applies ? word + " " : "";
}
