// Runs NUnit tests where NUnit's own engine cannot load: on CoreCLR, and on Mono without a JIT.
//   Runner.exe TESTS.dll [--count] [--exclude=CATEGORY] [PART_OF_A_NAME...]
// It knows [Test], [TestCase], [TestCaseSource] on a static method, [SetUp], [TearDown] and [Category].
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using NUnit.Framework;

internal static class Runner
{
    private const string Exclude = "--exclude=";

    private static int Main(string[] args)
    {
        string[] excluded = args.Where(arg => arg.StartsWith(Exclude, StringComparison.Ordinal)).Select(arg => arg.Substring(Exclude.Length)).ToArray();
        string[] parts = args.Skip(1).Where(arg => arg[0] != '-').ToArray();
        List<Case> cases = Assembly.LoadFrom(args[0]).GetExportedTypes().Where(type => !type.IsAbstract)
            .SelectMany(fixture => fixture.GetMethods().SelectMany(method => ArgumentLists(method).Select(list => new Case(fixture, method, list))))
            .Where(test => !test.Categories.Any(excluded.Contains) && (parts.Length == 0 || parts.Any(test.Name.Contains)))
            .ToList();
        if (args.Contains("--count"))
        {
            Console.WriteLine(cases.Count);
            return 0;
        }
        int passed = cases.Count(test => test.Passes());
        Console.WriteLine($"{passed} passed, {cases.Count - passed} failed");
        return passed == cases.Count && passed > 0 ? 0 : 1;
    }

    private static List<object[]> ArgumentLists(MethodInfo method)
    {
        List<object[]> lists = method.GetCustomAttributes<TestCaseAttribute>().Select(row => row.Arguments).ToList();
        foreach (TestCaseSourceAttribute source in method.GetCustomAttributes<TestCaseSourceAttribute>())
        {
            MethodInfo rows = method.DeclaringType.GetMethod(source.SourceName, BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic);
            foreach (object row in (IEnumerable)rows.Invoke(null, null)) lists.Add(row as object[] ?? new[] { row });
        }
        if (lists.Count == 0 && method.IsDefined(typeof(TestAttribute))) lists.Add(Array.Empty<object>());
        return lists;
    }

    private sealed class Case
    {
        private readonly Type fixture;
        private readonly MethodInfo method;
        private readonly object[] arguments;

        public Case(Type fixture, MethodInfo method, object[] arguments) => (this.fixture, this.method, this.arguments) = (fixture, method, arguments);

        public string Name => $"{fixture.Name}.{method.Name}({string.Join(", ", arguments)})";

        public IEnumerable<string> Categories =>
            method.GetCustomAttributes<CategoryAttribute>().Concat(fixture.GetCustomAttributes<CategoryAttribute>()).Select(category => category.Name);

        public bool Passes()
        {
            try
            {
                object instance = Activator.CreateInstance(fixture);
                try
                {
                    CallAll(instance, typeof(SetUpAttribute));
                    method.Invoke(instance, arguments);
                }
                finally
                {
                    CallAll(instance, typeof(TearDownAttribute));
                }
                return true;
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"FAILED {Name}\n{failure.InnerException}");
                return false;
            }
        }

        private void CallAll(object instance, Type attribute)
        {
            foreach (MethodInfo step in fixture.GetMethods().Where(step => step.IsDefined(attribute))) step.Invoke(instance, null);
        }
    }
}
