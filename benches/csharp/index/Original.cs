using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using Nearcast;

/// <summary>One timed run on fresh state.</summary>
internal sealed class Work
{
    public InterestIndex<int> Index;
    public int Operations;
    public Func<ulong> Run;
    public object[] Others = Array.Empty<object>();
}

/// <summary>Reaches the workloads and the timer of Bench.cs, which keeps them private and may not change.</summary>
internal static class Original
{
    private const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Static;

    private static readonly Type Round = typeof(Bench).GetNestedType("Round", BindingFlags.NonPublic);

    public static T Call<T>(string method, params object[] arguments) => (T)typeof(Bench).GetMethod(method, Private).Invoke(null, arguments);

    public static T Field<T>(string name) => (T)typeof(Bench).GetField(name, Private).GetValue(null);

    public static IEnumerable<(string Name, Delegate Prepare)> Cases()
    {
        foreach (ITuple row in Field<IEnumerable>("Cases")) yield return ((string)row[0], (Delegate)row[1]);
    }

    public static Delegate Yardstick() => typeof(Bench).GetMethod("Yardstick", Private).CreateDelegate(typeof(Func<>).MakeGenericType(Round));

    /// <summary>The state of a round that Bench.cs has prepared.</summary>
    public static Work Unwrap(object round)
    {
        T Get<T>(string field) => (T)Round.GetField(field).GetValue(round);
        return new Work { Index = Get<InterestIndex<int>>("Index"), Operations = Get<int>("Operations"), Run = Get<Func<ulong>>("Work"), Others = Get<object[]>("Others") };
    }

    public static Delegate Adapt(Func<Work> prepare) =>
        (Delegate)typeof(Original).GetMethod(nameof(AsRounds), Private).MakeGenericMethod(Round).Invoke(null, new object[] { prepare });

    private static Func<TRound> AsRounds<TRound>(Func<Work> prepare) => () =>
    {
        Work work = prepare();
        TRound round = Call<TRound>("On", work.Index, work.Operations, work.Run);
        Round.GetField("Others").SetValue(round, work.Others);
        return round;
    };
}
