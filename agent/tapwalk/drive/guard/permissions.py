"""Decides how to answer the system's requests for a permission."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk.settings.tables import PermissionSettings, Topic
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Prompt, Window, WindowKind
from tapwalk.ui.text import Phrases

MOST_PROMPTS = 12  # answered in a row, before the dialog is taken to be stuck
# The dialog names the permission only in its question. The topics that are denied by default come
# first, and are known in more languages.
_TOPICS: dict[Topic, Phrases] = {
    "contacts": Phrases("""
        contacts, contactos, contatos, contatti, contacten, kontakt*, контакт*, kişiler*, kontak
        danh bạ, 通讯录, 联系人, 聯絡人, 連絡先, 연락처, جهات الاتصال, संपर्क*, รายชื่อติดต่อ
    """),
    "sms": Phrases("sms, смс, text messages, 短信, 簡訊, القصيرة, मैसेज"),
    "phone": Phrases("""
        phone calls, call logs, call log, llamadas, anrufe, telefonanrufe, anrufliste, appels
        chamadas, ligações, telefonate, chiamate, telefoongesprekken, połącze*, звонк*, вызов*
        arama*, panggilan, cuộc gọi, 电话, 通话, 電話, 通話, 전화, 통화, المكالمات, कॉल, โทร
    """),
    "location": Phrases("""
        location, ubicación, standort, position, localização, местоположени*, геоданн*, 位置
    """),
    "camera": Phrases("""
        take pictures, camera, hacer fotos, tomar fotos, bilder und videos aufnehmen
        bilder und videos aufzunehmen, prendre des photos, tire fotos, снимать фото, 拍摄, 撮影
    """),
    "microphone": Phrases("""
        record audio, grabe audio, grabar audio, audio aufnehmen, audio aufzunehmen
        enregistrer de laudio, enregistrer des fichiers audio, grave áudio, записывать аудио
        录音, 录制音频, 録音
    """),
    "notifications": Phrases("""
        notifications, notificaciones, benachrichtigungen, notificações, уведомлени*, 通知
    """),
    "calendar": Phrases("calendar, calendario, kalender, agenda, календар*, 日历, カレンダー"),
    "storage": Phrases("""
        photos, files, music, fotos, archivos, dateien, fichiers, arquivos, фото, файл*
        照片, 文件, 写真, ファイル
    """),
}


@dataclass(frozen=True)
class Answer:
    """The button to press, whether it allows the permission, and what the permission is for."""

    button: Node | None
    allows: bool
    topic: str

    def __str__(self) -> str:
        return f"{'allowed' if self.allows else 'denied'} {self.topic}"


def button_for(window: Window, policy: PermissionSettings) -> Node | None:
    """Return what to tap in a request for a permission, or in a picker that offers a sample."""
    if window.prompt and window.kind is WindowKind.PERMISSION:
        return answer(window.prompt, policy).button
    return window.prompt.accept if window.prompt and window.kind is WindowKind.PICKER else None


def answer(prompt: Prompt, policy: PermissionSettings) -> Answer:
    # An app's name is in the question too, so "Allow Camera to read your contacts?" fits two.
    topics = [topic for topic, phrases in _TOPICS.items() if phrases.find(prompt.question)]
    denied = [topic for topic in topics if topic in policy.deny and topic not in policy.allow]
    is_allowed = policy.default == "allow" or any(topic in policy.allow for topic in topics)
    allows = is_allowed and not denied and prompt.accept is not None
    topic = next(iter(denied or topics), "a permission")
    return Answer(prompt.accept if allows else prompt.decline, allows, topic)
