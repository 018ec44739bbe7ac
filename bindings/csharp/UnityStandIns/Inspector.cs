using System;
using UnityStandIns;

namespace UnityEngine
{
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeFieldAttribute : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) => this.tooltip = tooltip;

        public string tooltip { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class MinAttribute : Attribute
    {
        public MinAttribute(float min) => this.min = min;

        public float min { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class RangeAttribute : Attribute
    {
        public RangeAttribute(float min, float max) => (this.min, this.max) = (min, max);

        public float min { get; }

        public float max { get; }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DisallowMultipleComponentAttribute : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class RequireComponentAttribute : Attribute
    {
        public RequireComponentAttribute(Type requiredComponent) => this.requiredComponent = requiredComponent;

        public Type requiredComponent { get; }
    }

    public enum Color { green, yellow, cyan }

    public static class Gizmos
    {
        public static Color color { get; set; }

        public static void DrawWireSphere(Vector3 center, float radius) => UnityHost.Output.Add($"{color} sphere {center.x} {radius}");

        public static void DrawLine(Vector3 from, Vector3 to) => UnityHost.Output.Add($"{color} line {from.x} {to.x}");
    }

    public static class Debug
    {
        public static void Log(object message) => UnityHost.Output.Add(message.ToString());

        public static void LogError(object message, Object context) => Log($"error in {context.name}: {message}");

        public static void LogWarning(object message, Object context) => Log($"warning in {context.name}: {message}");

        public static void LogException(Exception exception, Object context) => LogError(exception.Message, context);
    }
}

namespace UnityEditor
{
    public enum MessageType { Info, Error }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class MenuItemAttribute : Attribute
    {
        public MenuItemAttribute(string itemName) => menuItem = itemName;

        public string menuItem { get; }
    }

    public class EditorWindow
    {
        internal static EditorWindow Latest { get; private set; }

        public static T GetWindow<T>(string title) where T : EditorWindow => (T)(Latest = (T)Activator.CreateInstance(typeof(T), nonPublic: true));

        public void Repaint()
        {
        }
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class CustomEditorAttribute : Attribute
    {
        public CustomEditorAttribute(Type inspectedType) => this.inspectedType = inspectedType;

        public Type inspectedType { get; }
    }

    public abstract class Editor
    {
        public UnityEngine.Object target { get; set; }

        public abstract void OnInspectorGUI();

        public virtual bool RequiresConstantRepaint() => false;

        public bool DrawDefaultInspector() => false;
    }

    public static class EditorGUILayout
    {
        internal static UnityEngine.Object Dropped { get; set; }

        public static UnityEngine.Object ObjectField(string label, UnityEngine.Object obj, Type objType, bool allowSceneObjects) => Dropped;

        internal static int Choice { get; set; }

        public static int Popup(string label, int selectedIndex, string[] displayedOptions)
        {
            UnityHost.Output.Add($"{label}: {string.Join(", ", displayedOptions)}");
            return Choice;
        }

        public static void LabelField(string label, string label2) => UnityHost.Output.Add($"{label}: {label2}");

        public static UnityEngine.Vector2 BeginScrollView(UnityEngine.Vector2 scrollPosition) => scrollPosition;

        public static void EndScrollView()
        {
        }

        public static void HelpBox(string message, MessageType type) => UnityHost.Output.Add(message);
    }
}
